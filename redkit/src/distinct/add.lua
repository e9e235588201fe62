-- KEYS: the bucket
-- ARGV: 'SADD', 'PFADD' or 'SETBIT'; TTL in ms, or 0; up to 1,000 ids
-- Reply: nil
if ARGV[1] == 'SETBIT' then
  for index = 3, #ARGV do
    redis.call('SETBIT', KEYS[1], ARGV[index], 1)
  end
else
  redis.call(ARGV[1], KEYS[1], unpack(ARGV, 3))
end
if ARGV[2] ~= '0' then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
