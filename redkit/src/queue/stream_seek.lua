-- Makes a group if it is missing, and given an id, has it go on after that.
--
-- KEYS: the stream
-- ARGV: group, and perhaps an id
-- Reply: nil
ensure_group(KEYS[1], ARGV[1])
if ARGV[2] then
  redis.call('XGROUP', 'SETID', KEYS[1], ARGV[1], ARGV[2])
end
