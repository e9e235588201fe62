-- Makes dead letters pending and overdue again. One whose entry has been trimmed gets a new entry, which the
-- other groups skip.
--
-- KEYS: the stream, the dead letters
-- ARGV: the first letter's id, the last's, group, consumer
-- Reply: see unbury
local stream, group = KEYS[1], ARGV[3]
ensure_group(stream, group)
return unbury(KEYS[2], ARGV[1], ARGV[2], function(id, fields)
  local found = redis.call('XCLAIM', stream, group, ARGV[4], 0, id, 'TIME', 0, 'RETRYCOUNT', 0, 'FORCE')
  if #found == 0 then
    redis.call('XADD', stream, '*', ONLY_FOR, group, unpack(fields, fields[1] == ONLY_FOR and 3 or 1))
  end
end)
