-- The expiry is set in the same step, so no key can be left without one.
--
-- KEYS: the period's counter
-- ARGV: amount, when it expires in Unix ms
-- Reply: the new value as text, or '0' if it has expired
redis.call('INCRBY', KEYS[1], ARGV[1])
redis.call('PEXPIREAT', KEYS[1], ARGV[2])
return redis.call('GET', KEYS[1]) or '0'
