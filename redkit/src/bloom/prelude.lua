-- A filter is one string, so its parameters cannot be lost apart from its bits: a header of 64 bytes, "bloom1
-- BITS HASHES TOKEN" and spaces, and then the bits. The token names the rebuild that made it. From byte 48 on
-- stands how many parts that has loaded, which shows if a failover has taken some back. Bytes 58 to 63 are
-- the start of the server's run id. In any other run, adds may have been lost.
--
-- An id comes as 12 bytes of its SHA-1, which are two numbers of 48 bits. Its places follow by enhanced
-- double hashing. None of this may ever change, or stored filters would answer "absent" wrongly.
local HEADER_BITS = 512

local RUN_AT = 58

local function filter_at(key)
  local header = redis.call('GETRANGE', key, 0, 63)
  local bits, hashes, token, parts = header:match('^bloom1 (%d+) (%d+) (%x+) +(%d+)')
  local run = header:sub(RUN_AT + 1)
  return bits and
    {key = key, bits = bits + 0, hashes = hashes + 0, token = token, parts = parts + 0, run = run}
end

-- As filter_at, but nil for a filter of another run, which it marks for good. One with no run yet gets this
-- one. A user with no right to INFO cannot tell the run.
local function ready_filter_at(key)
  local filter = filter_at(key)
  if not filter or filter.run == '------' then
    return nil
  end
  local info = server_info('server')
  local _, before = info:find('\nrun_id:', 1, true)
  local run = before and info:sub(before + 1, before + 6) or filter.run
  if run == filter.run then
    return filter
  end
  local is_new = filter.run == '      '
  redis.pcall('SETRANGE', key, RUN_AT, is_new and run or '------')
  return is_new and filter or nil
end

-- Calls `visit` with each place of the id at `offset` in `ids` until it returns false.
local function all_places(filter, ids, offset, visit)
  local place, step = struct.unpack('>I6I6', ids, offset)
  for round = 1, filter.hashes do
    place = math.fmod(place, filter.bits)
    if not visit(digits(HEADER_BITS + place)) then
      return false
    end
    place, step = place + step, step + round
  end
  return true
end

local function add_to(filter, ids)
  local function set(place)
    return redis.call('SETBIT', filter.key, place, '1')
  end
  for offset = 1, #ids, 12 do
    all_places(filter, ids, offset, set)
  end
end
