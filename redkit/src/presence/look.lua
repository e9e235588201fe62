-- KEYS: the members
-- ARGV: an id, or nothing for all
-- Reply: how many of them are present
local now = now_ms()
if ARGV[1] then
  return tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]) or 0) > now and 1 or 0
end
return redis.call('ZCOUNT', KEYS[1], '(' .. digits(now), '+inf')
