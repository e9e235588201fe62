-- KEYS: the batch, the last batch's number
-- ARGV: the number of a batch that the database has
-- Reply: nil
if redis.call('GET', KEYS[2]) == ARGV[1] then
  redis.call('UNLINK', KEYS[1])
end
