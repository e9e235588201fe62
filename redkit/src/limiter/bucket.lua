-- A hash with a level that drains evenly, and the time at which it had it. The level is the tokens that
-- are missing, or the queue of a leaky bucket. See prelude.lua for keys, arguments and reply.
local burst = tonumber(ARGV[3])

local function time_to_drain(amount)
  return math.min(math.ceil(amount * period / limit), 2 ^ 60)
end

return decide_each(function(key, cost)
  local at, level = unpack(redis.call('HMGET', key, 'at', 'level'))
  level = at and math.max(level - math.max(now - at, 0) * limit / period, 0) or 0

  local room = math.max(math.floor(burst - level), 0)
  local allowed = cost <= room
  -- After a clock has stepped back, draining must go on from the new time.
  if (allowed and cost > 0) or (at and tonumber(at) > now) then
    local new_level = allowed and level + cost or level
    redis.call('HSET', key, 'at', digits(now), 'level', string.format('%.17g', new_level))
    expire_in(key, time_to_drain(new_level))
  end
  if not allowed then
    return {0, room, time_to_drain(level + cost - burst)}
  end
  return {1, room - cost, time_to_drain(level)}
end)
