-- A slice is a sorted set with one score, so it is ordered by its members' bytes: the time, an id, and the
-- payload. The id makes a repeated request change nothing.
--
-- KEYS: the slice
-- ARGV: the member, when the slice expires in Unix ms
-- Reply: 1, or 0 if it has expired
if tonumber(ARGV[2]) <= now_ms() then
  return 0
end
redis.call('ZADD', KEYS[1], 0, ARGV[1])
redis.call('PEXPIREAT', KEYS[1], ARGV[2])
return 1
