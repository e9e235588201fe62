-- KEYS: a key to work in, then up to 1,000 buckets
-- ARGV: 'set' or 'bitmap'
-- Reply: the number of ids in any of them
local count
if ARGV[1] == 'set' then
  count = redis.call('SUNIONSTORE', unpack(KEYS))
else
  redis.call('BITOP', 'OR', unpack(KEYS))
  count = redis.call('BITCOUNT', KEYS[1])
end
redis.call('UNLINK', KEYS[1])
return count
