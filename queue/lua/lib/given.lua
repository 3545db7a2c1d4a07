-- Reports whether a cursor's greatest position is from this inbox as it now
-- stands. One that is not came from a master whose writes were undone, and may
-- lie beyond entries that its holder never had. `gone` is the newest position to have left.
local function given_out(index, position, head, gone)
  if position == head or position <= gone then return true end
  for _, class in ipairs({ 2, 5, 1, 4, 3, 6 }) do -- the likeliest first
    local score = string.format('%d', class * 1e15 + position)
    if redis.call('ZCOUNT', index, score, score) > 0 then return true end
  end
  return false
end
