-- Delivers plain entries (no key, ttl or fallback) to inboxes that need nothing
-- else done: deliver.lua's usual case, at half the cost. Outside a Cluster, one
-- call serves many users.
-- KEYS: for each entry its inbox's meta, its priority's LIST, the index and seen
-- ARGV: for each entry its priority, id, whether to accept the id only once, and tail
-- Returns a letter for each: 'a' accepted, or 'x' untouched, for deliver.lua to do.
--#include clock
local call, format, outcomes = redis.call, string.format, {}
local TOP = { ['1'] = 'top1', ['2'] = 'top2', ['3'] = 'top3' }

for i = 1, #KEYS, 4 do
  local key, priority, id, outcome = KEYS[i], ARGV[i], ARGV[i + 1], 'x'
  local meta = call('HMGET', key, 'epoch', 'head', 'unread', 'upkeep', 'erased')
  if meta[2] and now < tonumber(meta[4])
    and (ARGV[i + 2] == '0' or not (meta[5] or call('ZSCORE', KEYS[i + 2], id) or call('ZSCORE', KEYS[i + 3], id))) then
    local position, unread = format('%d', math.max(meta[2] + 1, now)), format('%d', meta[3] + 1)
    local entry = priority .. position .. '\31\31\31' .. ARGV[i + 3]
    local length = call('RPUSH', KEYS[i + 1], entry)
    if length == 1 or length > INBOX_MAX then
      call('RPOP', KEYS[i + 1]) -- a new LIST needs its lifetime, and a full one a trim
    else
      outcome = 'a'
      call('ZADD', KEYS[i + 2], priority .. position, id)
      call('HSET', key, 'head', position, 'unread', unread, TOP[priority], position)
      call('PUBLISH', key, 'n\31' .. meta[1] .. '\31' .. meta[2] .. '\31' .. unread .. '\31' .. entry)
    end
  end
  outcomes[#outcomes + 1] = outcome
end
return table.concat(outcomes)
