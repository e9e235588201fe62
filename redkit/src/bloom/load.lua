-- KEYS: the next filter
-- ARGV: token, ids, the number of this part from 1, TTL in ms
-- Reply: 1, or 0 if that rebuild is over or has lost a part
local building = filter_at(KEYS[1])
if not building or building.token ~= ARGV[1] or building.parts < ARGV[3] - 1 then
  return 0
end
if building.parts < tonumber(ARGV[3]) then
  add_to(building, ARGV[2])
  redis.call('SETRANGE', KEYS[1], 48, ARGV[3])
end
return redis.call('PEXPIRE', KEYS[1], ARGV[4])
