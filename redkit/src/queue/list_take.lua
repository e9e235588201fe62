-- Takes jobs from a list queue, overdue ones first.
--
-- A job moves off the list in the same step as it gets its lease, so it is always in one place or the
-- other. The hash of jobs has its payload under its id, and its deliveries under '#' .. id. The sorted
-- set has the ends of the leases.
--
-- KEYS: the list, the jobs, the leases, the dead letters, the delayed jobs
-- ARGV: how many, lease in ms, most deliveries, 'LPOP' or 'RPOP', a token
-- Reply: {{{id, {'payload', payload}, deliveries}, ...}, ms until the next lease or delay ends or -1}
local list, jobs, leases, dead = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local most = tonumber(ARGV[1])
local time = now_us()
local now = math.floor(time / 1000)
local deadline = digits(now + ARGV[2])
local taken = {}
local next_due = release_due(KEYS[5], function(_, payload)
  redis.call(ARGV[4] == 'LPOP' and 'RPUSH' or 'LPUSH', list, payload)
end)

for _, id in ipairs(redis.call('ZRANGE', leases, '-inf', digits(now), 'BYSCORE', 'LIMIT', 0, most)) do
  -- First, as a full server then lets the script finish, and taking jobs is what frees its memory.
  redis.call('ZREM', leases, id)
  local payload, deliveries = unpack(redis.call('HMGET', jobs, id, '#' .. id))
  if not payload then
    bury(dead, id, {}, 0, 'deleted')
  elseif tonumber(deliveries) >= tonumber(ARGV[3]) then
    bury(dead, id, {'payload', payload}, deliveries, 'not acknowledged in time')
    redis.call('HDEL', jobs, id, '#' .. id)
  else
    redis.call('ZADD', leases, deadline, id)
    taken[#taken + 1] = {id, {'payload', payload}, redis.call('HINCRBY', jobs, '#' .. id, 1)}
  end
end

if #taken < most then
  local stem = digits(time) .. '-' .. ARGV[5] .. '-'
  for index, payload in ipairs(redis.call(ARGV[4], list, most - #taken) or {}) do
    local id = string.format('%s%03d', stem, index - 1)
    redis.call('HSET', jobs, id, payload, '#' .. id, '1')
    redis.call('ZADD', leases, deadline, id)
    taken[#taken + 1] = {id, {'payload', payload}, 1}
  end
end

local next_end = #taken == 0 and redis.call('ZRANGE', leases, 0, 0, 'WITHSCORES')[2]
if next_end and (next_due < 0 or next_end - now < next_due) then
  next_due = math.max(next_end - now, 0)
end
return {taken, next_due}
