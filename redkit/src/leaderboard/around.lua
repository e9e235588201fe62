-- KEYS: the board, the stamps
-- ARGV: id, how many on each side
-- Reply: rows
local member = member_of(ARGV[1])
local place = member and redis.call('ZRANK', board, member)
if not place then
  return {0, 0, {}}
end
local first = math.max(place - ARGV[2], 0)
return rows(first, place - first + 1 + ARGV[2])
