-- Takes a permit of a semaphore, or a read-write lock, or finds that this token has it already.
--
-- The holders are a sorted set of tokens, by the end of each one's lease. The state is a hash: the last
-- `fence`, the `writer` if it is among the holders, and the writer that has `wanted` it, `wanted_until` when.
--
-- KEYS: the state, the holders
-- ARGV: token, lease in ms, the most holders or 0, 1 for a writer, ms until the caller's next try or 0
-- Reply: {fencing number, 0}, or {0, ms until it may be free}
local state, holders, token, lease = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
local most, writes, patience = tonumber(ARGV[3]), ARGV[4] == '1', tonumber(ARGV[5])
local fence, writer, wanted, wanted_until, void =
  unpack(redis.call('HMGET', state, 'fence', 'writer', 'wanted', 'wanted_until', 'void'))
local now = now_ms()

local function keep(key, ms)
  redis.call('PEXPIRE', key, ms, 'NX')
  redis.call('PEXPIRE', key, ms, 'GT')
end

-- A copy of a request that its sender has given up.
if void and void:find(token, 1, true) then
  return {0, 0}
end

redis.call('ZREMRANGEBYSCORE', holders, '-inf', digits(now))
if not redis.call('ZSCORE', holders, token) then
  local free_at
  local full = most > 0 and redis.call('ZCARD', holders) >= most
  if full or (writer and redis.call('ZSCORE', holders, writer)) then
    free_at = redis.call('ZRANGE', holders, 0, 0, 'WITHSCORES')[2]
  elseif not writes and wanted and tonumber(wanted_until) > now then
    free_at = wanted_until
  end
  if free_at then
    if patience > 0 then
      redis.call('HSET', state, 'awaited', 1)
      if writes then
        redis.call('HSET', state, 'wanted', token, 'wanted_until', digits(now + 2 * patience))
      end
      keep(state, digits(2 * patience))
    end
    return {0, free_at - now}
  end
end

fence = digits(math.max(now_us(), (fence or 0) + 1))
redis.call('ZADD', holders, digits(now + lease), token)
redis.call('HSET', state, 'fence', fence)
if writes then
  redis.call('HSET', state, 'writer', token)
end
if wanted == token then
  redis.call('HDEL', state, 'wanted', 'wanted_until')
end
keep(state, lease)
keep(holders, lease)
return {tonumber(fence), 0}
