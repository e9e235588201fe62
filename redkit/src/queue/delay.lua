-- KEYS: the delayed jobs
-- ARGV: delay in ms, a token of 24 bytes, the payload's field, the payload
-- Reply: 1
local member = ARGV[2] .. cmsgpack.pack(ARGV[3], ARGV[4])
return redis.call('ZADD', KEYS[1], digits(now_us() + ARGV[1] * 1000), member)
