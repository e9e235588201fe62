-- KEYS: the lock
-- ARGV: token, lease in ms
-- Reply: 1, or 0 if the token does not hold it
if redis.call('HGET', KEYS[1], 'owner') ~= ARGV[1] then
  return 0
end
return redis.call('PEXPIRE', KEYS[1], ARGV[2])
