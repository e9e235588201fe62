-- Ends a load whose result cannot be stored, so that those who wait for it do not load one after another.
--
-- KEYS: the entry
-- ARGV: token, how long to say so in ms
-- Reply: 1, or 0 if the token is void
if redis.call('HGET', entry, 'loader') ~= ARGV[1] then
  return 0
end
redis.call('UNLINK', entry)
redis.call('HSET', entry, 'skip', ARGV[1])
return redis.call('PEXPIRE', entry, ARGV[2])
