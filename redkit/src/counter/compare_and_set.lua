-- Compares the numbers as text, since Lua's hold only 53 bits.
--
-- KEYS: the counter
-- ARGV: the value expected, the new value
-- Reply: 1 if it was set, else 0
if (redis.call('GET', KEYS[1]) or '0') ~= ARGV[1] then
  return 0
end
redis.call('SET', KEYS[1], ARGV[2])
return 1
