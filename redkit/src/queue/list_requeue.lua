-- Makes dead letters jobs that are overdue, under their old ids.
--
-- KEYS: the jobs, the leases, the dead letters
-- ARGV: the first letter's id, the last's
-- Reply: see unbury
return unbury(KEYS[3], ARGV[1], ARGV[2], function(id, fields)
  redis.call('HSET', KEYS[1], id, fields[2], '#' .. id, '0')
  redis.call('ZADD', KEYS[2], digits(now_ms()), id)
end)
