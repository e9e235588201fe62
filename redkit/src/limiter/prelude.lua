-- Each limiter works out its state from the time. A key's TTL only frees memory.
--
-- KEYS: the limiter
-- ARGV: cost, limit, period in ms, burst, the request's id
-- Reply: {1 if allowed, remaining, microseconds to retry after, microseconds of queue ahead}
local key, cost, limit, period = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3] * 1000

local function expire_in(microseconds)
  redis.call('PEXPIRE', key, digits(math.min(microseconds / 1000, 1e15) + 2))
end
