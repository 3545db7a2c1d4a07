-- Adds jobs to a queue, in order, and wakes its workers if it had none ready.
-- KEYS: a queue's
-- ARGV: as work.lua takes; then for each job what publish.lua takes for an entry
-- Returns a letter for each: 'a' accepted, 'd' duplicate. Safe to run twice with ids.
--#include work
--#include seen

local head = tonumber(redis.call('HGET', SETTINGS, 'head')) or 0
local jobs, lists, deadlines, outcomes = {}, { {}, {}, {} }, {}, {}
for i = 3, #ARGV, 5 do
  local priority, id, deadline = tonumber(ARGV[i]), ARGV[i + 1], expiry(ARGV[i + 2], ARGV[i + 3])
  local duplicate = id ~= '' and was_seen(id)
  outcomes[#outcomes + 1] = duplicate and 'd' or 'a'
  if id ~= '' and not duplicate then remember(id, now) end
  if not duplicate and (not deadline or deadline > now) then
    head = math.max(head + 1, now)
    local entry = make_entry(priority, head, deadline, '', ARGV[i + 4])
    local place = string.sub(entry, 1, 16)
    jobs[#jobs + 1], jobs[#jobs + 2] = place, entry
    table.insert(lists[priority], place)
    if deadline then deadlines[#deadlines + 1], deadlines[#deadlines + 2] = deadline, place end
  end
end

if #jobs > 0 then
  redis.call('HSET', SETTINGS, 'head', int(head))
  if #deadlines > 0 then sweep() end -- so that a queue without workers sheds what has expired
  if count_ready() == 0 or #deadlines > 0 then signal() end
  redis.call('HSET', JOBS, unpack(jobs))
  for priority, places in ipairs(lists) do
    if #places > 0 then redis.call('RPUSH', KEYS[1 + priority], unpack(places)) end
  end
  if #deadlines > 0 then redis.call('ZADD', DEADLINES, unpack(deadlines)) end
end
return table.concat(outcomes)
