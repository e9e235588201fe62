-- KEYS: the stream
-- ARGV: group, consumer, id, the delivery that the caller has, the ms of its lease to count as spent
-- Reply: 1, or 0 if that delivery is over
local stream, group, id = KEYS[1], ARGV[1], ARGV[3]
-- XCLAIM would drop a deleted entry unseen, where the next reclaim reports it.
if not is_current(stream, group, id, ARGV[4]) or #redis.call('XRANGE', stream, id, id) == 0 then
  return 0
end
redis.call('XCLAIM', stream, group, ARGV[2], 0, id, 'IDLE', ARGV[5], 'JUSTID')
return 1
