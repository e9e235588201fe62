-- KEYS: the operation
-- ARGV: token, lease in ms, keep in ms
-- Reply: 1, or 0 if the run is not this token's or is over
local key = KEYS[1]
if redis.call('HGET', key, 'runner') ~= ARGV[1] or redis.call('HEXISTS', key, 'result') == 1 then
  return 0
end
redis.call('HSET', key, 'until', digits(now_ms() + ARGV[2]))
return redis.call('PEXPIRE', key, digits(ARGV[2] + ARGV[3]))
