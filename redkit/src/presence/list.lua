-- The members in order of deadline. A deadline only moves ahead, so going on from one misses nobody, at
-- whichever server. A cursor of ZSCAN would.
--
-- KEYS: the members
-- ARGV: the last deadline that was read, or 0; how many
-- Reply: {id, deadline, ...}: so many, and all that tie with the last
local after = '(' .. digits(math.max(now_ms(), tonumber(ARGV[1])))
local last = redis.call('ZRANGE', KEYS[1], after, '+inf', 'BYSCORE', 'LIMIT', ARGV[2] - 1, 1, 'WITHSCORES')[2]
return redis.call('ZRANGE', KEYS[1], after, last or '+inf', 'BYSCORE', 'WITHSCORES')
