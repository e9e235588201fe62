-- KEYS: the list, the leases, the dead letters, the delayed jobs
-- Reply: {waiting, taken, dead, delayed}
return {
  redis.call('LLEN', KEYS[1]), redis.call('ZCARD', KEYS[2]),
  redis.call('XLEN', KEYS[3]), redis.call('ZCARD', KEYS[4])
}
