-- Starts a rebuild, in place of any other.
--
-- KEYS: the next filter
-- ARGV: token, bits, hashes, TTL in ms
-- Reply: nil
local building = filter_at(KEYS[1])
if not building or building.token ~= ARGV[1] then
  local header = string.format('%-48s%-16d', table.concat({'bloom1', ARGV[2], ARGV[3], ARGV[1]}, ' '), 0)
  redis.call('SET', KEYS[1], header, 'PX', ARGV[4])
  redis.call('SETBIT', KEYS[1], digits(HEADER_BITS + ARGV[2] - 1), 0)
  ready_filter_at(KEYS[1])
end
