-- KEYS: the entry
-- ARGV: the load's token, or '' to store regardless; TTL in ms, or 0 to store nothing; the bytes, unless
--   there is no value
-- Reply: 1, or 0 if the token is void
if ARGV[1] ~= '' and redis.call('HGET', entry, 'loader') ~= ARGV[1] then
  return 0
end
if ARGV[2] == '0' then
  return redis.call('UNLINK', entry)
end
local expires = digits(now_ms() + ARGV[2])
-- The write that a full server refuses goes first.
if ARGV[3] then
  redis.call('HSET', entry, 'expires', expires, 'value', ARGV[3])
  redis.call('HDEL', entry, 'loader', 'until', 'put', 'skip')
else
  redis.call('HSET', entry, 'expires', expires)
  redis.call('HDEL', entry, 'loader', 'until', 'put', 'skip', 'value')
end
if ARGV[1] == '' then
  redis.call('HSET', entry, 'put', 1)
end
return redis.call('PEXPIREAT', entry, expires)
