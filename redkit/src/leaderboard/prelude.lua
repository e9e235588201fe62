-- A board is a sorted set and a hash.
--
-- Redis orders equal scores by the members' bytes. So a member is a 16-digit stamp of when its score was
-- reached, and then the id; the score is left whole. The hash has each id's stamp under '=' .. id, and
-- the latest stamp under 'last'. The best entry has the lowest score, so the client negates points.
local board, stamps = KEYS[1], KEYS[2]

local function member_of(id)
  local stamp = redis.call('HGET', stamps, '=' .. id)
  return stamp and stamp .. id
end

local function count_better(score)
  return redis.call('ZCOUNT', board, '-inf', '(' .. score)
end

-- {place of the first from 0, how many have a better score than it, {member, score, ...}}
local function rows(first, count)
  local found = redis.call('ZRANGE', board, digits(first), digits(first + count - 1), 'WITHSCORES')
  return {first, found[2] and count_better(found[2]) or 0, found}
end
