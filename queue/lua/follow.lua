-- Records that a user follows a topic.
-- KEYS: follows (HASH: topic -> "token" or "key", for what it was made with), meta (HASH)
-- ARGV: the topic; "token" or "key"; when the token was issued
-- Returns "ok", "full" or "revoked". Safe to run twice.
if ARGV[2] == 'token' and tonumber(ARGV[3]) < (tonumber(redis.call('HGET', KEYS[2], 'revoked')) or 0) then return 'revoked' end
local made = redis.call('HGET', KEYS[1], ARGV[1])
if not made and redis.call('HLEN', KEYS[1]) >= 256 then return 'full' end
if made ~= 'key' then redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) end
return 'ok'
