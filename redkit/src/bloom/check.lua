-- KEYS: the filter
-- ARGV: ids
-- Reply: for each id, 1 if it may be there and else 0; nil if there is no filter
local filter = ready_filter_at(KEYS[1])
if not filter then
  return nil
end
local function is_set(place)
  return redis.call('GETBIT', filter.key, place) == 1
end
local answers = {}
for offset = 1, #ARGV[1], 12 do
  answers[#answers + 1] = all_places(filter, ARGV[1], offset, is_set) and 1 or 0
end
return answers
