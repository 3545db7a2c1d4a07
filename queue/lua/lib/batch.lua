-- A batch that one node at a time works through, and that is deleted only once
-- it is done. When the lease runs out, any node gets the same batch again.
-- Needs STATE (HASH), BATCH (LIST), and in ARGV the id of the batch that the
-- caller has done (or ''), an id for a new one, and the lease.

-- Calls done() if the caller has done the batch, and fill() if there is none;
-- fill returns how long to wait if it adds nothing.
-- Returns the time, a wait, the batch's id (or ''), then its items.
local function next_batch(done, fill)
  local state = redis.call('HMGET', STATE, 'batch', 'lease')
  local id = state[1]
  if id == ARGV[1] then
    redis.call('DEL', BATCH)
    redis.call('HDEL', STATE, 'batch', 'lease')
    done()
    id = nil
  end
  if id and tonumber(state[2]) > now then return { now, state[2] - now, '' } end
  if not id then
    local wait = fill()
    if redis.call('EXISTS', BATCH) == 0 then return { now, wait, '' } end
    id = ARGV[2]
  end
  redis.call('HSET', STATE, 'batch', id, 'lease', int(now + ARGV[3]))
  return { now, 0, id, unpack(redis.call('LRANGE', BATCH, 0, -1)) }
end
