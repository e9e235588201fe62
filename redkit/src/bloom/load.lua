-- KEYS: the next filter
-- ARGV: token, ids, TTL in ms
-- Reply: 1, or 0 if that rebuild is over
local building = filter_at(KEYS[1])
if not building or building.token ~= ARGV[1] then
  return 0
end
add_to(building, ARGV[2])
return redis.call('PEXPIRE', KEYS[1], ARGV[3])
