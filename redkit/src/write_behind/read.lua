-- KEYS: the batch, the last batch's number
-- ARGV: the batch's number, a cursor
-- Reply: {the next cursor, {counter, amount, ...}, how many counters the batch has}, or
--   nil if the batch has been closed
if redis.call('GET', KEYS[2]) ~= ARGV[1] or redis.call('EXISTS', KEYS[1]) == 0 then
  return nil
end
local reply = redis.call('HSCAN', KEYS[1], ARGV[2], 'COUNT', 1000)
reply[3] = redis.call('HLEN', KEYS[1])
return reply
