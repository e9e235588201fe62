-- KEYS: the entry
-- ARGV: token, lease in ms
-- Reply: 1, or 0 if the token is void
if redis.call('HGET', entry, 'loader') ~= ARGV[1] then
  return 0
end
local lease_end = now_ms() + ARGV[2]
redis.call('HSET', entry, 'until', digits(lease_end))
keep_until(lease_end)
return 1
