-- KEYS: the list, the leases, the dead letters
-- Reply: {waiting, taken, dead}
return {redis.call('LLEN', KEYS[1]), redis.call('ZCARD', KEYS[2]), redis.call('XLEN', KEYS[3])}
