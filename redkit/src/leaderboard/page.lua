-- KEYS: the board
-- ARGV: the first place from 0, how many
-- Reply: rows
return rows(tonumber(ARGV[1]), tonumber(ARGV[2]))
