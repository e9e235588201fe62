-- Gives up a hold or a writer's wait, and wakes the waiters through the channel with the state's name.
--
-- KEYS: the state, the holders
-- ARGV: token; then, to void a request that may yet arrive, the lease in ms
-- Reply: 1 if the token was a holder, now or at a recent copy of this request; else 0
local state, holders, token = KEYS[1], KEYS[2], ARGV[1]
local wanted, awaited, void = unpack(redis.call('HMGET', state, 'wanted', 'awaited', 'void'))
local held = tonumber(redis.call('ZSCORE', holders, token) or 0) > now_ms()
local held_before = void and void:find(token, 1, true)

redis.call('ZREM', holders, token)
if wanted == token then
  redis.call('HDEL', state, 'wanted', 'wanted_until')
end
if awaited and (held or wanted == token) then
  redis.call('HDEL', state, 'awaited')
  -- A user with no right to the channel leaves the waiters to their polling.
  redis.pcall('PUBLISH', state, '')
end
if held or ARGV[2] then
  make_void(state, token, ARGV[2] or 1000)
end
return (held or held_before) and 1 or 0
