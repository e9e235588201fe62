-- The entries behind one that was read before, and may have moved or gone since.
--
-- KEYS: the board
-- ARGV: its score, its stamp, how many
-- Reply: rows
local low = count_better(ARGV[1])
local high = redis.call('ZCOUNT', board, '-inf', ARGV[1])
while low < high do
  local middle = math.floor((low + high) / 2)
  local member = redis.call('ZRANGE', board, middle, middle)[1]
  if tonumber(member:sub(1, 16)) <= tonumber(ARGV[2]) then
    low = middle + 1
  else
    high = middle
  end
end
return rows(low, tonumber(ARGV[3]))
