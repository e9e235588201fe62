-- Enters a member or renews it. The key is a sorted set of ids by deadline; expired ones only wait to be
-- swept, a few hundred at a time, and count for nothing.
--
-- KEYS: the members
-- ARGV: id, TTL in ms, the most members: -1 for any number, 0 to renew only
-- Reply: {1 if it is present now, 1 if it was not before, the count}
local members, id, limit = KEYS[1], ARGV[1], tonumber(ARGV[3])
local now = now_ms()
local expired = redis.call('ZCOUNT', members, '-inf', digits(now))
local count = redis.call('ZCARD', members) - expired
local present = tonumber(redis.call('ZSCORE', members, id) or 0) > now

if not present and limit >= 0 and count >= limit then
  return {0, 0, count}
end
local deadline = digits(now + ARGV[2])
redis.call('ZADD', members, 'GT', deadline, id)
redis.call('PEXPIREAT', members, deadline, 'NX')
redis.call('PEXPIREAT', members, deadline, 'GT')
if expired > 0 then
  local sweep = math.min(redis.call('ZCOUNT', members, '-inf', digits(now)), 500)
  if sweep > 0 then
    redis.call('ZREMRANGEBYRANK', members, 0, sweep - 1)
  end
end
return {1, present and 0 or 1, present and count or count + 1}
