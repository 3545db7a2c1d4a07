-- Ends the batch of the intake that the caller has done, and takes the next, oldest first.
-- KEYS: the intake (LIST, pushed on the left), state (HASH), batch (LIST)
-- ARGV: as batch.lua takes
-- Returns what next_batch does. Safe to run twice.
--#include clock
local STATE, BATCH = KEYS[2], KEYS[3]
--#include batch

return next_batch(function() end, function()
  local room = 256 * 1024
  for _ = 1, 200 do
    local item = redis.call('LMOVE', KEYS[1], BATCH, 'RIGHT', 'RIGHT')
    if not item then break end
    room = room - #item
    if room > 0 then room = room - 64 * select(2, string.gsub(item, ',', '')) end -- each comma may be a recipient
    if room <= 0 then break end
  end
  return 0
end)
