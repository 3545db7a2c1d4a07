-- What waits for its time. Every script that includes this takes these KEYS:
--   1  due ZSET: serial .. name -> when. The serial breaks ties in order of acceptance
--   2  tasks HASH: name -> state, serial, due, owners, body, joined by US.
--      State is 'w' (waiting), 'r' (repeating), or for a day after the end
--      'fired' or 'cancelled'. Owners are joined by \30. Only Go reads the body
--   3  names ZSET, in order of name: the schedules that wait
--   4  owners ZSET, in order of name: owner US name, for each user or queue addressed
--   5  ended ZSET: name -> when to forget it
--   6  state HASH: the last serial, and the lease on the batch
--   7  batch LIST: the firings that have begun
-- A name that starts with a control character is Belfry's own timer.
--#include clock
local DUE, TASKS, NAMES, OWNERS, ENDED, STATE, BATCH = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6], KEYS[7]

local function load_task(name)
  local record = redis.call('HGET', TASKS, name)
  if not record then return nil end
  local state, serial, due, owners, body = string.match(record, '^(%a+)\31(%d*)\31(%d+)\31([^\31]*)\31()')
  return { name = name, record = record, state = state, serial = serial, due = due, owners = owners, body = body, live = #state == 1 }
end

local function is_timer(name)
  return string.byte(name) < 32
end

-- Removes a waiting task and everything that points to it.
local function unlist(task)
  redis.call('ZREM', DUE, task.serial .. task.name)
  redis.call('ZREM', NAMES, task.name)
  for owner in string.gmatch(task.owners, '[^\30]+') do redis.call('ZREM', OWNERS, owner .. US .. task.name) end
end

-- Keeps, for a day, only how a name ended and when it was due.
local function record_end(name, state, due)
  redis.call('HSET', TASKS, name, state .. US .. US .. due .. US .. US)
  redis.call('ZADD', ENDED, now + DAY, name)
end

local function finish(task, state)
  unlist(task)
  if state and not is_timer(task.name) then
    record_end(task.name, state, task.due)
  else
    redis.call('HDEL', TASKS, task.name)
  end
end
