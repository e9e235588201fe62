-- KEYS: the members
-- ARGV: a cursor
-- Reply: {the next cursor, {id, deadline, ...}, the time in Unix ms}
local reply = redis.call('ZSCAN', KEYS[1], ARGV[1], 'COUNT', 1000)
reply[3] = now_ms()
return reply
