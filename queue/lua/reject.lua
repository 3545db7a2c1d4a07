-- Adds a record to the list of what the intake refused, which keeps the newest 1,000.
-- KEYS: rejected (LIST)
-- ARGV: the record
-- Safe to run twice: the record names its batch, and a batch has at most 200.
if not redis.call('LPOS', KEYS[1], ARGV[1], 'MAXLEN', 200) then
  redis.call('LPUSH', KEYS[1], ARGV[1])
  redis.call('LTRIM', KEYS[1], 0, 999)
end
return 0
