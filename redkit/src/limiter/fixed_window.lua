-- A hash with the window's start and what is used of it. See prelude.lua for keys, arguments and reply.
return decide_each(function(key, cost)
  local start = now - math.fmod(now, period)
  local stored_start, used = unpack(redis.call('HMGET', key, 'start', 'used'))
  if stored_start and tonumber(stored_start) >= start then
    -- A clock that steps back opens no new window.
    start, used = tonumber(stored_start), tonumber(used)
  else
    used = 0
  end

  local left = start + period - now
  if cost > 0 and used + cost > limit then
    return {0, math.max(limit - used, 0), left}
  end
  if cost > 0 then
    redis.call('HSET', key, 'start', digits(start), 'used', digits(used + cost))
    expire_in(key, left)
  end
  return math.max(limit - used - cost, 0)
end)
