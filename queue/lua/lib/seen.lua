-- Ids that must not be accepted again. Needs SEEN (ZSET: id -> until when).
local swept = false

local function was_seen(id)
  return (tonumber(redis.call('ZSCORE', SEEN, id)) or 0) > now
end

-- Remembers id for a day from when it was accepted.
local function remember(id, accepted)
  if accepted + DAY <= now then return end
  redis.call('ZADD', SEEN, accepted + DAY, id)
  if not swept then
    swept = true
    local old = math.min(redis.call('ZCOUNT', SEEN, 0, now), 2000)
    if old > 0 then redis.call('ZREMRANGEBYRANK', SEEN, 0, old - 1) end
    redis.call('PEXPIRE', SEEN, int(DAY / 100 + 60000))
  end
end
