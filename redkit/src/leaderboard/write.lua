-- KEYS: the board, the stamps
-- ARGV: 'add', 'set' or 'best'; id; score; when the board expires in Unix ms, or 0
-- Reply: rows, with the one entry
local how, id, score = ARGV[1], ARGV[2], tonumber(ARGV[3])
local member = member_of(id)
local before = member and tonumber(redis.call('ZSCORE', board, member))

if before and how == 'add' then
  score = before + score
elseif before and how == 'best' then
  score = math.min(before, score)
end
if math.abs(score) == math.huge then
  return redis.error_reply('ERR the score would be infinite')
end

if score ~= before then
  local stamp = string.format('%016d', math.max(now_us(), (redis.call('HGET', stamps, 'last') or 0) + 1))
  redis.call('HSET', stamps, 'last', stamp, '=' .. id, stamp)
  if before then
    redis.call('ZREM', board, member)
  end
  member = stamp .. id
  redis.call('ZADD', board, string.format('%.17g', score), member)
end

local reply = rows(redis.call('ZRANK', board, member), 1)
if ARGV[4] ~= '0' then
  redis.call('PEXPIREAT', board, ARGV[4])
  redis.call('PEXPIREAT', stamps, ARGV[4])
end
return reply
