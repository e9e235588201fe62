-- KEYS: the jobs, the leases
-- ARGV: id, the delivery that the caller has, ms until the next
-- Reply: 1, or 0 if that delivery is over
if redis.call('HGET', KEYS[1], '#' .. ARGV[1]) ~= ARGV[2] then
  return 0
end
redis.call('ZADD', KEYS[2], digits(now_ms() + ARGV[3]), ARGV[1])
return 1
