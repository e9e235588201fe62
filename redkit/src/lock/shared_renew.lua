-- KEYS: the state, the holders
-- ARGV: token, lease in ms
-- Reply: 1, or 0 if the token is no holder
local now = now_ms()
if tonumber(redis.call('ZSCORE', KEYS[2], ARGV[1]) or 0) <= now then
  return 0
end
for _, key in ipairs(KEYS) do
  -- First, as a full server then lets the script finish.
  redis.call('PEXPIRE', key, ARGV[2], 'GT')
end
redis.call('ZADD', KEYS[2], digits(now + ARGV[2]), ARGV[1])
return 1
