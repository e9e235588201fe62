-- Takes jobs from a stream queue: given a cursor, overdue ones from there on; then new ones, if the cursor
-- has come to the end. It makes the group if that is missing.
--
-- KEYS: the stream, the dead letters, the retries, the delayed jobs
-- ARGV: group, consumer, how many, lease in ms, most deliveries, XAUTOCLAIM's cursor or ''
-- Reply: {{{id, {field, value, ...}, deliveries}, ...}, the cursor or '' at its end, how many pending
--   entries had been deleted, with no job the id that a new entry will come after, and ms until there may be
--   more to take or -1}
local stream, dead, group, consumer = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
local most, cursor = tonumber(ARGV[3]), ARGV[6]
local taken, lost = {}, 0
ensure_group(stream, group)
-- A user who delays nothing needs no right to sorted sets.
local next_due = redis.call('EXISTS', KEYS[4]) == 0 and -1 or release_due(KEYS[4], function(field, payload)
  redis.call('XADD', stream, '*', field, payload)
end)
local has_retries = cursor ~= '' and redis.call('EXISTS', KEYS[3]) == 1
local now = has_retries and now_ms()
if has_retries then
  redis.call('ZREMRANGEBYSCORE', KEYS[3], '-inf', digits(now))
end

-- Each XAUTOCLAIM looks at only ten entries for each that it may claim.
for _ = 1, math.ceil(1000 / most) do
  if cursor == '' or #taken == most then
    break
  end
  local claim = redis.call('XAUTOCLAIM', stream, group, consumer, ARGV[4], cursor, 'COUNT', most - #taken)
  cursor = claim[1] == '0-0' and '' or claim[1]
  for _, entry in ipairs(claim[2]) do
    local id = entry[1]
    local deliveries = redis.call('XPENDING', stream, group, id, id, 1)[1][4]
    local due = has_retries and redis.call('ZSCORE', KEYS[3], id)
    if due then
      local idle = digits(math.max(ARGV[4] - (due - now), 0))
      redis.call('XCLAIM', stream, group, consumer, 0, id,
        'IDLE', idle, 'RETRYCOUNT', deliveries - 1, 'JUSTID')
    elseif deliveries > tonumber(ARGV[5]) then
      bury(dead, id, entry[2], deliveries - 1, 'not acknowledged in time')
      redis.call('XACK', stream, group, id)
    else
      taken[#taken + 1] = {id, entry[2], deliveries}
    end
  end
  for _, id in ipairs(claim[3]) do
    bury(dead, id, {}, 0, 'deleted')
    lost = lost + 1
  end
end

if cursor == '' and #taken < most then
  local room = most - #taken
  local new = redis.call('XREADGROUP', 'GROUP', group, consumer, 'COUNT', room, 'STREAMS', stream, '>')
  for _, entry in ipairs(new and new[1][2] or {}) do
    if entry[2][1] == ONLY_FOR and entry[2][2] ~= group then
      redis.call('XACK', stream, group, entry[1])
      next_due = 0
    else
      taken[#taken + 1] = {entry[1], entry[2], 1}
    end
  end
end

local last = #taken == 0 and redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
return {taken, cursor, lost, last and last[1] or '0-0', next_due}
