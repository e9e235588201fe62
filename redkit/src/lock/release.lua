-- Frees a lock, and wakes its waiters through the channel with the key's name.
--
-- KEYS: the lock
-- ARGV: token; then, to void a request that may yet arrive, the lease in ms
-- Reply: 1 if the token held it, now or at an earlier copy of this request; else 0
local lock, token = KEYS[1], ARGV[1]
local owner, ended, awaited = unpack(redis.call('HMGET', lock, 'owner', 'ended', 'awaited'))

if owner == token then
  -- HDEL goes first: a server that is out of memory lets a script finish once it has written.
  redis.call('HDEL', lock, 'owner', 'label', 'awaited')
  redis.call('HSET', lock, 'ended', token)
  redis.call('PEXPIRE', lock, 1000, 'NX')
  if awaited then
    -- A user with no right to the channel leaves the waiters to their polling.
    redis.pcall('PUBLISH', lock, '')
  end
end

if ARGV[2] then
  make_void(lock, token, ARGV[2])
end
return (owner == token or ended == token) and 1 or 0
