-- Each limiter works out its state from the time. A key's TTL only frees memory.
--
-- KEYS: a limiter for each request
-- ARGV: limit, period in ms, burst, this call's id, and each request's cost
-- Reply: for each, {0, remaining, microseconds to retry after} if it is refused. If it is allowed, {1,
--   remaining, microseconds of queue ahead}, or from a window just what remains, which is quicker
local limit, period, now = tonumber(ARGV[1]), ARGV[2] * 1000, now_us()

local function expire_in(key, microseconds)
  redis.call('PEXPIRE', key, digits(math.min(microseconds / 1000, 1e15) + 2))
end

local function decide_each(decide)
  local decisions = {}
  for number, key in ipairs(KEYS) do
    decisions[number] = decide(key, tonumber(ARGV[4 + number]), number)
  end
  return decisions
end
