-- Ends a load that has no result. A value that was being refreshed stays.
--
-- KEYS: the entry
-- ARGV: token
-- Reply: nil
if redis.call('HGET', entry, 'loader') == ARGV[1] then
  redis.call('HDEL', entry, 'loader', 'until')
end
