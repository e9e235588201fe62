-- Brings every key that expires nearer to its end, as if time had passed.
-- ARGV: the milliseconds that pass.
for _, key in ipairs(redis.call("KEYS", "*")) do
  local left = redis.call("PTTL", key)
  if left >= 0 then
    redis.call("PEXPIRE", key, left - ARGV[1])
  end
end
return 0
