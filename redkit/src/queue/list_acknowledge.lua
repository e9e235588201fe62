-- KEYS: the jobs, the leases
-- ARGV: up to 1,000 ids
-- Reply: nil
redis.call('ZREM', KEYS[2], unpack(ARGV))
for _, id in ipairs(ARGV) do
  redis.call('HDEL', KEYS[1], id, '#' .. id)
end
