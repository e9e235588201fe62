-- KEYS: the entry
-- ARGV: a token to load with, or '' only to look; lease in ms; a value with no more ms left is no hit
-- Reply: {'value', ms left, bytes}, {'absent', ms left}, {'loading', 0, its token}, {'claimed', 0},
--   {'uncacheable', 0, a token} or {'missing', 0}
local token = ARGV[1]
local now = now_ms()
local value, expires, loader, lease_end, skip =
  unpack(redis.call('HMGET', entry, 'value', 'expires', 'loader', 'until', 'skip'))

if expires and expires - now > tonumber(ARGV[3]) then
  return value and {'value', expires - now, value} or {'absent', expires - now}
end
if skip then
  return {'uncacheable', 0, skip}
end
if loader and loader ~= token and tonumber(lease_end) > now then
  return {'loading', 0, loader}
end
if token == '' then
  return {'missing', 0}
end
redis.call('HSET', entry, 'loader', token, 'until', digits(now + ARGV[2]))
keep_until(now + ARGV[2])
return {'claimed', 0}
