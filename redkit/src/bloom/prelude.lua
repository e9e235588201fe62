-- A filter is one string, so its parameters cannot be lost apart from its bits: a header of 64 bytes,
-- "bloom1 BITS HASHES TOKEN" and spaces, and then the bits. The token names the rebuild that made it. From
-- byte 48 on stands how many parts that has loaded, which shows if a failover has taken some back.
--
-- An id comes as 12 bytes of its SHA-1, which are two numbers of 48 bits. Its places follow by enhanced
-- double hashing. None of this may ever change, or stored filters would answer "absent" wrongly.
local HEADER_BITS = 512

local function filter_at(key)
  local bits, hashes, token, parts =
    redis.call('GETRANGE', key, 0, 63):match('^bloom1 (%d+) (%d+) (%x+) +(%d+)')
  return bits and {key = key, bits = bits + 0, hashes = hashes + 0, token = token, parts = parts + 0}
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
