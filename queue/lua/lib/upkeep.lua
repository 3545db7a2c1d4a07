-- What time does to an inbox, done by the first script that finds it due:
-- expiring, ageing, waking, and the keys' lifetimes.
--#include inbox
--#include leave
--#include append

-- Stores `unread`, and lowers each `top` to the newest position still unread.
local function save()
  local tops = redis.call('HMGET', META, 'top1', 'top2', 'top3')
  for priority = 1, 3 do
    local base = priority * CLASS
    local newest = redis.call('ZREVRANGEBYSCORE', INDEX, base + (tops[priority] or 0), base, 'WITHSCORES', 'LIMIT', 0, 1)[2]
    tops[priority] = int(newest and newest - base or 0)
  end
  redis.call('HSET', META, 'unread', int(unread), 'top1', tops[1], 'top2', tops[2], 'top3', tops[3])
end

-- Keeps the keys for as long as anything added up to `time` needs them, and meta a year more.
local function keep_for(time)
  local ends = time + math.max(INBOX_TTL, DAY)
  local before = redis.call('HMGET', META, 'until', 'revoked')
  if ends <= (tonumber(before[1]) or 0) then return end
  kept_until = ends
  redis.call('HSET', META, 'until', int(ends))
  if head > 0 or before[1] then
    for _, key in ipairs({ KEYS[2], KEYS[3], KEYS[4], INDEX, DEADLINES, EXTRAS, TRACE }) do
      redis.call('PEXPIREAT', key, int(ends / 100 + 1))
    end
  end
  if not before[2] then redis.call('PEXPIREAT', META, int((ends + 366 * DAY) / 100)) end
end

-- Accounts for keys that Redis has expired.
local function outlived()
  redis.call('DEL', KEYS[2], KEYS[3], KEYS[4], INDEX, DEADLINES, EXTRAS, TRACE)
  unread = 0
  vacate(head)
  for priority = 1, 3 do
    local marks = redis.call('HMGET', META, 'top' .. priority, 'lost' .. priority)
    redis.call('HSET', META, 'lost' .. priority, int(math.max(tonumber(marks[1]) or 0, tonumber(marks[2]) or 0)))
  end
end

local function wake(upto)
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', INDEX, SNOOZED * CLASS, SNOOZED * CLASS + upto)) do
    local priority, expires, tail = string.match(take(id, SNOOZED), '^(%d)%d+\31(%d*)\31[^\31]*\31w?(.*)$')
    append(tonumber(priority), id, tonumber(expires), '', 'w' .. tail)
  end
end

-- Returns the lowest score from `base` up, less base, or a time that never comes.
local function earliest(key, base)
  local score = redis.call('ZRANGEBYSCORE', key, base, base + CLASS - 1, 'WITHSCORES', 'LIMIT', 0, 1)[2]
  return score and score - base or CLASS
end

-- Creates the inbox or brings it up to date. Call it before anything else.
local function open()
  if not epoch then
    epoch, upkeep = string.sub(redis.sha1hex(META .. int(now)), 1, 10), now + DAY
    redis.call('HSET', META, 'epoch', epoch, 'upkeep', int(upkeep))
    return keep_for(upkeep)
  end
  if now < upkeep then return end
  if now >= tonumber(redis.call('HGET', META, 'until')) then outlived() end
  upkeep = now + DAY
  redis.call('HSET', META, 'upkeep', int(upkeep))
  keep_for(upkeep)

  for _, id in ipairs(redis.call('ZRANGEBYSCORE', DEADLINES, 0, now)) do drop(id, 'expired') end
  for priority = 1, 3 do
    local aged = math.max(now - INBOX_TTL, 0)
    for _ = 1, count(priority, -1, aged) + count(priority + READ, -1, aged) do trim(priority) end
  end
  wake(now)
  save()

  local due = math.min(earliest(DEADLINES, 0), earliest(INDEX, SNOOZED * CLASS))
  for class = 1, 2 * READ do due = math.min(due, earliest(INDEX, class * CLASS) + INBOX_TTL) end
  upkeep_by(due)
end
