-- KEYS: the stream, the dead letters
-- ARGV: group, id, the delivery that the caller has, cause
-- Reply: 1, or 0 if that delivery is over
local stream, group, id = KEYS[1], ARGV[1], ARGV[2]
if not is_current(stream, group, id, ARGV[3]) then
  return 0
end
local entry = redis.call('XRANGE', stream, id, id)[1]
bury(KEYS[2], id, entry and entry[2] or {}, ARGV[3], ARGV[4])
return redis.call('XACK', stream, group, id)
