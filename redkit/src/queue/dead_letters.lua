-- KEYS: the dead letters
-- ARGV: how many
-- Reply: {{letter's id, cause, {job's id, {field, value, ...}, deliveries}}, ...}
local letters = {}
for index, entry in ipairs(redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', ARGV[1])) do
  local values = entry[2]
  letters[index] = {entry[1], values[6], {values[2], cmsgpack.unpack(values[8]), values[4]}}
end
return letters
