-- Frees the key of a run that had no effect, and keeps that run from starting late.
--
-- KEYS: the operation
-- ARGV: token, lease in ms
-- Reply: 1
if redis.call('HGET', KEYS[1], 'runner') == ARGV[1] then
  redis.call('HDEL', KEYS[1], 'runner', 'fingerprint', 'until')
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
make_void(KEYS[1], ARGV[1], ARGV[2])
return 1
