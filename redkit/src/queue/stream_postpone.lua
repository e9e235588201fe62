-- A pending entry is overdue when it has been idle for a lease. For a longer delay, the sorted set of retries
-- has the time before which it must be put off again.
--
-- KEYS: the stream, the retries
-- ARGV: group, consumer, id, the delivery that the caller has, lease in ms, delay in ms
-- Reply: 1, or 0 if that delivery is over
local stream, group, id, spare = KEYS[1], ARGV[1], ARGV[3], ARGV[5] - ARGV[6]
-- XCLAIM would drop a deleted entry unseen, where the next reclaim reports it.
if not is_current(stream, group, id, ARGV[4]) or #redis.call('XRANGE', stream, id, id) == 0 then
  return 0
end
redis.call('XCLAIM', stream, group, ARGV[2], 0, id, 'IDLE', digits(math.max(spare, 0)), 'JUSTID')
if spare < 0 then
  redis.call('ZADD', KEYS[2], digits(now_ms() + ARGV[6]), id)
elseif redis.call('EXISTS', KEYS[2]) == 1 then
  redis.call('ZREM', KEYS[2], id)
end
return 1
