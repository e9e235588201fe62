-- Stores one step of a site's live state, if nothing else was stored since its sender read.
--
-- KEYS: head, zones, steps, and then the people and due keys of each page that changes.
-- ARGV: the token that was read, the new one, table, number of pages, position, summary, step.
--   With a summary, the steps start anew. Then for each page: its number, and four lists, each after its
--   length: for HSET, HDEL, ZADD and ZREM.
-- Reply: 1 if stored; 0 if another step came first; -1 if a key is missing.

local token, pages = unpack(redis.call('HMGET', KEYS[1], 'token', 'pages'))
if token == ARGV[2] then return 1 end
if token ~= ARGV[1] then return 0 end
pages = tonumber(pages)

-- A page that was evicted must not come back with only this step's people. New pages come last.
local old_keys, at = 3, 8
while old_keys < #KEYS and tonumber(ARGV[at]) < pages do
  old_keys, at = old_keys + 2, at + 1
  for _ = 1, 4 do at = at + 1 + ARGV[at] end
end
for first = 2, old_keys, 1000 do
  local last = math.min(first + 999, old_keys)
  if redis.call('EXISTS', unpack(KEYS, first, last)) <= last - first then return -1 end
end

-- Redis does not undo a script that fails half way.
redis.call('HSET', KEYS[1], 'token', 'torn')
local function edit(command, key)
  local last = at + ARGV[at]
  if last > at then redis.call(command, key, unpack(ARGV, at + 1, last)) end
  at = last + 1
end
at = 8
for key = 4, #KEYS, 2 do
  if key > old_keys then redis.call('UNLINK', KEYS[key], KEYS[key + 1]) end
  at = at + 1
  edit('HSET', KEYS[key])
  edit('HDEL', KEYS[key])
  edit('ZADD', KEYS[key + 1])
  edit('ZREM', KEYS[key + 1])
end
if ARGV[6] ~= '' then
  redis.call('SET', KEYS[2], ARGV[6])
  redis.call('UNLINK', KEYS[3])
end
redis.call('RPUSH', KEYS[3], ARGV[7])
redis.call('HSET', KEYS[1], 'token', ARGV[2], 'table', ARGV[3], 'pages', ARGV[4], 'position', ARGV[5])
return 1
