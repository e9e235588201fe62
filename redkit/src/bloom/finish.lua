-- Puts a rebuilt filter in use.
--
-- KEYS: the filter, the next filter
-- ARGV: token, how many parts it has loaded
-- Reply: 1, or 0 if that rebuild was overtaken or lost
local building = ready_filter_at(KEYS[2])
if building and building.token == ARGV[1] and building.parts == tonumber(ARGV[2]) then
  redis.call('PERSIST', KEYS[2])
  redis.call('RENAME', KEYS[2], KEYS[1])
end
local filter = ready_filter_at(KEYS[1])
return filter and filter.token == ARGV[1] and 1 or 0
