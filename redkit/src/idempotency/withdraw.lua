-- Frees the key of a run that had no effect.
--
-- KEYS: the operation
-- ARGV: token
-- Reply: 1, or 0 if the run is not this token's
if redis.call('HGET', KEYS[1], 'runner') ~= ARGV[1] then
  return 0
end
return redis.call('DEL', KEYS[1])
