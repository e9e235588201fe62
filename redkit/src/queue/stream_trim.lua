-- Trims a stream up to the oldest entry that any group has yet to acknowledge, and forgets consumers that
-- have been idle for an hour with nothing pending.
--
-- KEYS: the stream
-- ARGV: ms of entries to keep in any case
-- Reply: how many were removed; at most 10,000, so that the server is not held up
local stream = KEYS[1]

local groups = groups_of(stream)
if #groups == 0 then
  return 0
end
local floor = ARGV[1] ~= '0' and digits(math.max(now_ms() - ARGV[1], 0)) .. '-0' or nil
local function keep_from(id)
  if id and (not floor or padded(id) < padded(floor)) then
    floor = id
  end
end

for _, group in ipairs(groups) do
  keep_from(redis.call('XPENDING', stream, group.name)[2])
  local unread = redis.call('XRANGE', stream, '(' .. group['last-delivered-id'], '+', 'COUNT', 1)[1]
  keep_from(unread and unread[1])
  for _, consumer in ipairs(records_of(redis.call('XINFO', 'CONSUMERS', stream, group.name))) do
    if consumer.pending == 0 and consumer.idle > 3600000 then
      redis.call('XGROUP', 'DELCONSUMER', stream, group.name, consumer.name)
    end
  end
end

-- Whole nodes first, as only that form takes a limit; then the few that are left.
local how, bound = floor and 'MINID' or 'MAXLEN', floor or 0
local removed = redis.call('XTRIM', stream, how, '~', bound, 'LIMIT', 10000)
return removed > 0 and removed or redis.call('XTRIM', stream, how, bound)
