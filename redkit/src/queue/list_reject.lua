-- KEYS: the jobs, the leases, the dead letters
-- ARGV: id, the delivery that the caller has, cause
-- Reply: 1, or 0 if that delivery is over
local id = ARGV[1]
local payload, deliveries = unpack(redis.call('HMGET', KEYS[1], id, '#' .. id))
if deliveries ~= ARGV[2] then
  return 0
end
bury(KEYS[3], id, {'payload', payload}, deliveries, ARGV[3])
redis.call('HDEL', KEYS[1], id, '#' .. id)
redis.call('ZREM', KEYS[2], id)
return 1
