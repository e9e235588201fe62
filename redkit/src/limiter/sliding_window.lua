-- A sorted set with two members for each request that was allowed. One is scored by its time, and holds the
-- running total of costs before and after it, so that no sum needs a loop. The other is its id, scored by
-- minus its time, so that a repeated request is known. See prelude.lua for keys, arguments and reply.
-- Totals wrap round here, well within what a double holds exactly.
local WRAP = 2 ^ 50

-- This changes nothing, but a full server refuses it. Once a script has written, it would be let finish.
redis.call('ZADD', KEYS[1], 'XX', 0, '')

return decide_each(function(key, cost, place)
  local id = 'id' .. ARGV[4] .. place
  redis.call('ZREMRANGEBYSCORE', key, digits(period - now), digits(now - period))
  -- The ids come first, and are as many.
  local count = redis.call('ZCARD', key) / 2

  local function request(number)
    local rank = count + number - 1
    local member, time = unpack(redis.call('ZRANGE', key, rank, rank, 'WITHSCORES'))
    local before, after = member:match('(%d+) (%d+)')
    return {before = tonumber(before), after = tonumber(after), time = tonumber(time)}
  end

  local last = count > 0 and request(count) or {after = 0, time = 0}
  local base = count > 0 and request(1).before or 0
  local used = (last.after - base) % WRAP
  if cost == 0 or redis.call('ZSCORE', key, id) then
    return math.max(limit - used, 0)
  end

  if used + cost > limit then
    -- The first request whose leaving makes room.
    local low, high = 1, count
    while low < high do
      local middle = math.floor((low + high) / 2)
      if (request(middle).after - base) % WRAP >= used + cost - limit then
        high = middle
      else
        low = middle + 1
      end
    end
    return {0, math.max(limit - used, 0), request(low).time + period - now}
  end

  local time = math.max(now, last.time + 1)
  local totals = digits(last.after) .. ' ' .. digits((last.after + cost) % WRAP)
  redis.call('ZADD', key, digits(time), totals, digits(-time), id)
  expire_in(key, time + period - now)
  return limit - used - cost
end)
