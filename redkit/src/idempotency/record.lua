-- Keeps a run's result, also if the key was lost meanwhile.
--
-- KEYS: the operation
-- ARGV: token, fingerprint, result, keep in ms
-- Reply: 1, or 0 if another run has taken over
local key = KEYS[1]
local runner = redis.call('HGET', key, 'runner')
if runner and runner ~= ARGV[1] then
  return 0
end
redis.call('HSET', key, 'runner', ARGV[1], 'fingerprint', ARGV[2], 'result', ARGV[3])
return redis.call('PEXPIRE', key, ARGV[4])
