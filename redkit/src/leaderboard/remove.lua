-- KEYS: the board, the stamps
-- ARGV: id
-- Reply: nil
local member = member_of(ARGV[1])
if member then
  redis.call('ZREM', board, member)
  redis.call('HDEL', stamps, '=' .. ARGV[1])
  if redis.call('EXISTS', board) == 0 then
    redis.call('UNLINK', stamps)
  end
end
