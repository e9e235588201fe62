-- Dead letters are entries of a stream of their own. A job's fields go into one of its values, since they
-- may be too many to unpack.
local function bury(dead, id, fields, deliveries, cause)
  local packed = cmsgpack.pack(fields)
  redis.call('XADD', dead, '*', 'job', id, 'deliveries', deliveries, 'cause', cause, 'fields', packed)
end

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
