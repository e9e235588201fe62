-- Dead letters are entries of a stream of their own. A job's fields go into one of its values, since they
-- may be too many to unpack.
local function bury(dead, id, fields, deliveries, cause)
  local packed = cmsgpack.pack(fields)
  redis.call('XADD', dead, '*', 'job', id, 'deliveries', deliveries, 'cause', cause, 'fields', packed)
end

-- Takes up to 100 dead letters with ids in a range, and calls `revive` with each one's job id and fields. One
-- with no fields stays. Returns {how many it took, the last id that it looked at}.
local function unbury(dead, first, last, revive)
  local count, reached = 0, false
  for _, letter in ipairs(redis.call('XRANGE', dead, first, last, 'COUNT', 100)) do
    local fields = cmsgpack.unpack(letter[2][8])
    reached = letter[1]
    if #fields > 0 then
      revive(letter[2][2], fields)
      redis.call('XDEL', dead, letter[1])
      count = count + 1
    end
  end
  return {count, reached}
end

-- Delayed jobs are a sorted set, by when each is due in microseconds. This calls `push` with the field and
-- the payload of up to 100 that are due, and returns the ms until the next is, or -1.
local function release_due(delayed, push)
  local now = now_us()
  local first = redis.call('ZRANGE', delayed, 0, 0, 'WITHSCORES')[2]
  if not first or tonumber(first) > now then
    return first and math.ceil((first - now) / 1000) or -1
  end
  for _, member in ipairs(redis.call('ZRANGE', delayed, '-inf', digits(now), 'BYSCORE', 'LIMIT', 0, 100)) do
    redis.call('ZREM', delayed, member)
    push(cmsgpack.unpack(member:sub(25)))
  end
  return 0
end

-- The first field of a stream's entry that is a requeued job of one group alone.
local ONLY_FOR = 'redkit:only-for'

-- Whether a stream's entry is still in the delivery that a job came from.
local function is_current(stream, group, id, deliveries)
  local pending = redis.pcall('XPENDING', stream, group, id, id, 1)[1]
  return pending ~= nil and pending[4] == tonumber(deliveries)
end

local function ensure_group(stream, group)
  local probe = redis.pcall('XPENDING', stream, group, '-', '-', 1)
  if probe.err then
    redis.call('XGROUP', 'CREATE', stream, group, '0', 'MKSTREAM')
  end
end

-- The reply to XINFO GROUPS or XINFO CONSUMERS, with each item as a table by field.
local function records_of(items)
  local records = {}
  for number, item in ipairs(items) do
    records[number] = {}
    for index = 1, #item, 2 do
      records[number][item[index]] = item[index + 1]
    end
  end
  return records
end

local function groups_of(stream)
  return redis.call('EXISTS', stream) == 1 and records_of(redis.call('XINFO', 'GROUPS', stream)) or {}
end

-- Ids are two numbers of up to 64 bits, so they are compared as text of equal length.
local function padded(id)
  local ms, number = id:match('^(%d+)-?(%d*)$')
  return ('0'):rep(20 - #ms) .. ms .. ('0'):rep(20 - #number) .. number
end
