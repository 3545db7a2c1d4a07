-- Delivers entries to one user, in order: dedupe, replace, append, trim, publish.
-- KEYS: an inbox's; for a follower's copy, also follows (HASH)
-- ARGV: for each entry its priority, id, terms and tail. Terms are empty, or
--   "ttl expires fallback accepted flags topic key": three times as expiry() and
--   a fallback take them, when its schedule was accepted, 'o' (once) and 't'
--   (transient), the followed topic, and the key.
-- Returns a letter for each: 'a' accepted, 'd' duplicate, 's' skipped because
-- the user was erased or no longer follows. Safe to run twice with flag 'o'.
--#include upkeep

local function deliver(priority, id, terms, tail)
  if terms == '' then
    open()
    append(priority, id, nil, '', tail)
    return 'a'
  end
  local ttl, at, fallback, accepted, flags, topic, key = string.match(terms, '^(%d+) (%d+) (%d+) (%d+) (%a*) ([^ ]*) (.*)$')
  local expires, once = expiry(ttl, at), string.find(flags, 'o', 1, true)
  local late = expires and expires <= now

  if topic ~= '' and redis.call('HEXISTS', KEYS[10], topic) == 0 then return 's' end
  if accepted ~= '0' and (tonumber(redis.call('HGET', META, 'erased')) or 0) >= tonumber(accepted) then return 's' end
  local transient = string.find(flags, 't', 1, true)
  if epoch or not transient then open() end
  if once and (find(id) or was_seen(id)) then return 'd' end

  if transient or late then
    local entry = make_entry(priority, now, expires, '', tail)
    if once then remember(id, now) end
    if not transient then
      trace(parse(entry), 'expired')
    elseif not late then
      redis.call('PUBLISH', META, 'm' .. US .. entry)
    end
    return 'a'
  end

  local replaces = ''
  if key ~= '' then
    local older = redis.call('HGET', EXTRAS, 'k' .. key)
    if older and drop(older, 'replaced') then
      replaces = older
      save()
    end
    redis.call('HSET', EXTRAS, 'k' .. key, id)
  end
  if fallback ~= '0' then
    keep_for(now + fallback + DAY)
    redis.call('HSET', EXTRAS, 'f' .. id, 1)
  end
  if key ~= '' or fallback ~= '0' then hold(EXTRAS) end
  append(priority, id, expires, replaces, tail)
  return 'a'
end

local outcomes = ''
for i = 1, #ARGV, 4 do
  outcomes = outcomes .. deliver(tonumber(ARGV[i]), ARGV[i + 1], ARGV[i + 2], ARGV[i + 3])
end
return outcomes
