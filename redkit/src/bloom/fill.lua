-- KEYS: the filter
-- Reply: {bits, hashes, bits that are set}, or nil if there is no filter
local filter = ready_filter_at(KEYS[1])
return filter and {filter.bits, filter.hashes, redis.call('BITCOUNT', filter.key, HEADER_BITS / 8, -1)}
