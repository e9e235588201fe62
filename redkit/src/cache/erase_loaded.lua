-- The repeat of an invalidation. A value that was put is newer than the change, and so stays.
--
-- KEYS: the entry
-- Reply: nil
if redis.pcall('HEXISTS', entry, 'put') == 1 then
  redis.call('HDEL', entry, 'loader', 'until')
else
  redis.call('UNLINK', entry)
end
