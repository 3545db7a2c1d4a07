-- Puts an entry at the head of an inbox, unread, and tells its connections.
-- Follows leave.lua. plain.lua repeats the usual case, and must agree with it.
local function append(priority, id, expires, replaces, tail)
  local previous = head
  head = math.max(head + 1, now) -- from the clock, so that a Redis that rolls back reuses none
  local entry = make_entry(priority, head, expires, replaces, tail)
  local list, position = KEYS[1 + priority], int(head)

  redis.call('ZADD', INDEX, string.sub(entry, 1, 16), id)
  local length = redis.call('RPUSH', list, entry)
  if length == 1 then
    hold(list)
    hold(INDEX)
  end
  unread = unread + 1
  for _ = 1, length - INBOX_MAX do trim(priority) end

  upkeep_by(math.min(head + INBOX_TTL, expires or upkeep))
  if expires then
    redis.call('ZADD', DEADLINES, expires, id)
    hold(DEADLINES)
  end
  if expires and expires <= head + INBOX_TTL then
    redis.call('HSET', META, 'head', position, 'unread', int(unread))
  else
    -- top is what would be lost if the keys expired with nobody looking.
    redis.call('HSET', META, 'head', position, 'unread', int(unread), 'top' .. priority, position)
  end
  redis.call('PUBLISH', META, string.format('n\31%s\31%d\31%d\31', epoch, previous, unread) .. entry)
end
