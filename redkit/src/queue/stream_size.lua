-- KEYS: the stream, the dead letters, the delayed jobs
-- ARGV: group
-- Reply: {waiting, taken, dead, delayed}
local stream = KEYS[1]
local delayed = redis.call('EXISTS', KEYS[3]) == 1 and redis.call('ZCARD', KEYS[3]) or 0
local size = {redis.call('XLEN', stream), 0, redis.call('XLEN', KEYS[2]), delayed}
for _, group in ipairs(groups_of(stream)) do
  if group.name == ARGV[1] then
    size[2] = group.pending
    -- Redis gives no lag after deletions, and too much after entries were trimmed unread.
    local unread = '(' .. group['last-delivered-id']
    local count = #redis.call('XRANGE', stream, unread, '+', 'COUNT', group.lag and 1 or 10000)
    size[1] = count == 0 and 0 or math.min(group.lag or count, size[1])
  end
end
return size
