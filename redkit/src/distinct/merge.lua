-- KEYS: the bucket, a key to work in
-- ARGV: a HyperLogLog's bytes; TTL in ms, or 0
-- Reply: OK, or Redis's error for bytes that are no sketch
redis.call('SET', KEYS[2], ARGV[1])
local reply = redis.pcall('PFMERGE', KEYS[1], KEYS[2])
redis.call('DEL', KEYS[2])
if ARGV[2] ~= '0' then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return reply
