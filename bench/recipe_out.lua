-- The way out that goes with recipe.lua. Only someone with a marker counts, so a repeat does no harm.
-- KEYS: the person's marker, the counter.
-- Reply: the count, or 0 when the person was not inside.
if redis.call("DEL", KEYS[1]) == 0 then
  return 0
end
return redis.call("DECR", KEYS[2])
