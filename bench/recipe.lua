-- The usual way to count people in Redis, as the baseline: a marker for each beside a counter.
-- KEYS: the person's marker, the counter. ARGV: the marker's life in seconds.
-- Reply: the count, or 0 when the person was inside already.
if redis.call("SETNX", KEYS[1], 1) == 0 then
  return 0
end
redis.call("EXPIRE", KEYS[1], ARGV[1])
return redis.call("INCR", KEYS[2])
