-- KEYS: the batch, the last batch's number
-- ARGV: the batch's number, a cursor
-- Reply: as HSCAN, or nil if the batch has been closed
if redis.call('GET', KEYS[2]) ~= ARGV[1] or redis.call('EXISTS', KEYS[1]) == 0 then
  return nil
end
return redis.call('HSCAN', KEYS[1], ARGV[2], 'COUNT', 1000)
