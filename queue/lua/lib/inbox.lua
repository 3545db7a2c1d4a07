-- One user's inbox. Every script that includes this takes these KEYS:
--   1    meta HASH, whose name is also the inbox's channel
--   2-4  a LIST of entries for each priority, oldest first
--   5    index ZSET: id -> class * CLASS + position. Classes 1-3 are the unread
--        of each priority and 4-6 the read; SNOOZED has its waking time for a
--        position; TRIMMED was pushed out but still has a fallback to come
--   6    deadlines ZSET: id -> when it expires
--   7    extras HASH: k<key> -> id; s<id> -> an entry that is in no LIST;
--        f<id> -> 1 while a fallback is to come
--   8    seen ZSET: callers' ids that have left
--   9    trace LIST: the last to leave, newest first
-- The server defines INBOX_MAX and INBOX_TTL above the script.
--#include clock
--#include entry
local META, INDEX, DEADLINES, EXTRAS, SEEN, TRACE = KEYS[1], KEYS[5], KEYS[6], KEYS[7], KEYS[8], KEYS[9]
local READ, SNOOZED, TRIMMED = 3, 7, 8
--#include seen

local meta = redis.call('HMGET', META, 'epoch', 'head', 'unread', 'upkeep', 'gone')
local epoch, head, unread, upkeep = meta[1], tonumber(meta[2]) or 0, tonumber(meta[3]) or 0, tonumber(meta[4]) or 0
local gone = tonumber(meta[5]) or 0

-- Gives a key that may be new the lifetime that the inbox's keys share.
local kept_until -- meta's `until`, once it is known
local function hold(key)
  kept_until = kept_until or redis.call('HGET', META, 'until')
  redis.call('PEXPIREAT', key, int(kept_until / 100 + 1))
end

-- Makes sure that the first script from `time` on does the upkeep.
local function upkeep_by(time)
  if time < upkeep then
    upkeep = time
    redis.call('HSET', META, 'upkeep', int(time))
  end
end

-- Returns an id's class and position, or nil.
local function find(id)
  if head == 0 then return nil end
  local score = tonumber(redis.call('ZSCORE', INDEX, id))
  if not score then return nil end
  local class = math.floor(score / CLASS)
  return class, score - class * CLASS
end

-- Returns how many ids of a class have a position above `after`, up to `upto`.
local function count(class, after, upto)
  return redis.call('ZCOUNT', INDEX, int(class * CLASS + after + 1), int(class * CLASS + upto))
end

-- Returns the LIST that holds a position, and its index there.
local function locate(class, position)
  local priority = class > READ and class - READ or class
  return KEYS[1 + priority], count(priority, -1, position - 1) + count(priority + READ, -1, position - 1)
end
