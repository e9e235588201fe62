-- KEYS: the amounts that gather, the batch, the last batch's number
-- ARGV: a counter
-- Reply: {what has gathered of it, what the batch has of it, the number}, each as text or nil
local counter = ARGV[1]
local gathered, batched = redis.call('HGET', KEYS[1], counter), redis.call('HGET', KEYS[2], counter)
return {gathered, batched, redis.call('GET', KEYS[3])}
