-- Delivers plain entries (no key, ttl or fallback) to inboxes that need nothing
-- else done: deliver.lua's usual case, at half the cost. Outside a Cluster, one
-- call serves many users.
-- KEYS: for each entry its inbox's meta, its priority's LIST, the index and seen
-- ARGV: for each entry its priority, id, whether to accept the id only once, and tail
-- Returns a letter for each: 'a' accepted, or 'x' untouched, for deliver.lua to do.
--#include clock
local call, format = redis.call, string.format
local TOP = { ['1'] = 'top1', ['2'] = 'top2', ['3'] = 'top3' }

local function deliver(i)
  local key, list, index, priority, id = KEYS[i], KEYS[i + 1], KEYS[i + 2], ARGV[i], ARGV[i + 1]
  local meta = call('HMGET', key, 'epoch', 'head', 'unread', 'upkeep')
  if not meta[1] or now >= tonumber(meta[4]) then return 'x' end
  if ARGV[i + 2] == '1' and (call('ZSCORE', index, id) or call('ZSCORE', KEYS[i + 3], id) or call('HGET', key, 'erased')) then return 'x' end

  local head = meta[2] or '0'
  local position, unread = format('%d', math.max(head + 1, now)), format('%d', (meta[3] or 0) + 1)
  local entry = priority .. position .. '\31\31\31' .. ARGV[i + 3]
  local length = call('RPUSH', list, entry)
  if length > INBOX_MAX then
    call('RPOP', list)
    return 'x'
  end
  call('ZADD', index, priority .. position, id)
  if length == 1 then
    local ends = int(call('HGET', key, 'until') / 100 + 1)
    call('PEXPIREAT', list, ends)
    call('PEXPIREAT', index, ends)
    if position + INBOX_TTL < tonumber(meta[4]) then call('HSET', key, 'upkeep', int(position + INBOX_TTL)) end
  end
  call('HSET', key, 'head', position, 'unread', unread, TOP[priority], position)
  call('PUBLISH', key, 'n\31' .. meta[1] .. '\31' .. head .. '\31' .. unread .. '\31' .. entry)
  return 'a'
end

local outcomes = {}
for i = 1, #KEYS, 4 do outcomes[#outcomes + 1] = deliver(i) end
return table.concat(outcomes)
