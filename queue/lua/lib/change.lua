-- What the scripts that change read state share. Their ARGV are: a detail of
-- their own; "all" or "ids"; a cursor's epoch (or '') and three positions; the ids.
-- They return how many are unread, or -1 if the cursor isn't this inbox's.
--#include upkeep
--#include given
open()

local all = ARGV[2] == 'all'
local upto = { head, head, head }
if ARGV[3] ~= '' then
  upto = { tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6]) }
  if ARGV[3] ~= epoch or not given_out(INDEX, math.max(upto[1], upto[2], upto[3]), head, gone) then return -1 end
end
local whole = all -- until the cursor turns out to leave something
local changed = {}

-- Returns the ids to change: those given, or else all up to the cursor in the
-- classes from `first` to `last`, oldest first. With `trimmed`, also those
-- that have only a fallback left.
local function targets(first, last, trimmed)
  if not all then return { unpack(ARGV, 7) } end
  local ids = {}
  for priority = 1, 3 do
    local found = {}
    for class = priority, last, READ do
      if class >= first then
        local rows = redis.call('ZRANGEBYSCORE', INDEX, class * CLASS, class * CLASS + upto[priority], 'WITHSCORES')
        for i = 1, #rows, 2 do found[#found + 1] = { rows[i], rows[i + 1] - class * CLASS } end
        whole = whole and count(class, upto[priority], head) == 0
      end
    end
    if last - first >= READ then table.sort(found, function(a, b) return a[2] < b[2] end) end
    for _, row in ipairs(found) do ids[#ids + 1] = row[1] end
  end
  for _, id in ipairs(trimmed and redis.call('ZRANGEBYSCORE', INDEX, TRIMMED * CLASS, '+inf') or {}) do
    local item = parse(redis.call('HGET', EXTRAS, 's' .. id))
    if item.position <= upto[item.priority] then ids[#ids + 1] = id end
  end
  return ids
end

-- Stores the count and tells the user's connections, if anything changed.
local function announce(change)
  if #changed > 0 then
    save()
    local previous = redis.call('HINCRBY', META, 'revision', 1) - 1
    local ids = whole and '' or US .. table.concat(changed, US)
    redis.call('PUBLISH', META, table.concat({ 'c', epoch, int(previous), int(unread), change }, US) .. ids)
  end
  return unread
end
