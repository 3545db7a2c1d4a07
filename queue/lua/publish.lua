-- Publishes entries to a topic, and leaves them for its followers if it has any.
-- KEYS: followers (ZSET: user -> rank), outbox (LIST), progress, seen (ZSET)
-- ARGV: the channel; then for each entry its priority, its id if it is accepted
--   only once, its ttl and expiry as expiry() takes them, and its tail
-- Returns whether the outbox holds anything, and a letter for each entry: 'a'
-- accepted, 'd' duplicate. Safe to run twice with ids.
--#include clock
--#include entry
local SEEN = KEYS[4]
--#include seen

local last_follower = redis.call('ZREVRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2]
local outcomes = ''
for i = 2, #ARGV, 5 do
  local id, expires = ARGV[i + 1], expiry(ARGV[i + 2], ARGV[i + 3])
  if id ~= '' and was_seen(id) then
    outcomes = outcomes .. 'd'
  else
    outcomes = outcomes .. 'a'
    if id ~= '' then remember(id, now) end
    if not expires or expires > now then
      local entry = make_entry(tonumber(ARGV[i]), now, expires, '', ARGV[i + 4])
      if last_follower then redis.call('RPUSH', KEYS[2], int(tonumber(last_follower)) .. US .. 'n' .. US .. entry) end
      redis.call('PUBLISH', ARGV[1], US .. entry)
    end
  end
end
return { redis.call('EXISTS', KEYS[2]), outcomes }
