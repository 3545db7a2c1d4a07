-- Moves a user's acknowledged positions forward to a cursor's.
-- KEYS: meta (HASH)
-- ARGV: the cursor's epoch and three positions
-- Returns 0 if the cursor isn't this inbox's, otherwise 1. Safe to run twice.
local meta = redis.call('HMGET', KEYS[1], 'epoch', 'ack1', 'ack2', 'ack3', 'head')
if meta[1] ~= ARGV[1] then return 0 end
local moved = false
for i = 2, 4 do
  local position = tonumber(ARGV[i])
  if position > (tonumber(meta[5]) or 0) then return 0 end
  if position > (tonumber(meta[i]) or 0) then meta[i], moved = ARGV[i], true end
end
if moved then redis.call('HSET', KEYS[1], 'ack1', meta[2] or '0', 'ack2', meta[3] or '0', 'ack3', meta[4] or '0') end
return 1
