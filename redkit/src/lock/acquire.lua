-- Takes a lock, or finds that this token has it already.
--
-- The key is a hash whose TTL is the lease. It outlives a release, without `owner`, so that the next
-- fencing number is greater even if the clock has stepped back. The number is the time, so that it also
-- rises after the key is lost.
--
-- KEYS: the lock
-- ARGV: token, lease in ms, label, 1 if the caller will wait for a release
-- Reply: {fencing number, 0}, or {0, ms until the lease ends}
local lock, token, lease = KEYS[1], ARGV[1], ARGV[2]
local owner, fence, ended, void, granted =
  unpack(redis.call('HMGET', lock, 'owner', 'fence', 'ended', 'void', 'lease'))

-- A copy of a request that its sender has given up.
if ended == token or (void and void:find(token, 1, true)) then
  return {0, 0}
end

if owner and owner ~= token then
  if ARGV[4] == '1' then
    -- A full server refuses it, and leaves the waiter to its polling.
    redis.pcall('HSET', lock, 'awaited', 1)
  end
  redis.call('PEXPIRE', lock, lease, 'NX')
  if granted then
    -- A clock that has stepped back must not keep a dead holder's lock for it.
    redis.call('PEXPIRE', lock, granted, 'LT')
  end
  return {0, redis.call('PTTL', lock)}
end

if not owner then
  fence = digits(math.max(now_us(), (fence or 0) + 1))
  redis.call('HSET', lock, 'owner', token, 'fence', fence, 'label', ARGV[3], 'lease', lease)
end
redis.call('PEXPIRE', lock, lease)
return {tonumber(fence), 0}
