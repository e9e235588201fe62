-- KEYS: the holders
-- Reply: how many have a lease that has not ended
return redis.call('ZCOUNT', KEYS[1], '(' .. digits(now_ms()), '+inf')
