-- Gives the batch that is open, or else makes one of all that has gathered.
--
-- A batch never changes, and goes only after the database has it. Its number is the time, so that numbers
-- also rise after Redis has lost the last one.
--
-- KEYS: the amounts that gather, the batch, the last batch's number
-- Reply: {number, 1 if it is new}, or nil if there is nothing to store
local gathering, batch, last = KEYS[1], KEYS[2], KEYS[3]
local number = redis.call('GET', last)

if redis.call('EXISTS', batch) == 1 then
  if not number then
    return redis.error_reply('ERR a batch has lost its number, so nobody can tell whether it was stored')
  end
  -- A write, so that a WAIT after it covers the batch.
  redis.pcall('SET', last, number)
  return {tonumber(number), 0}
end
if redis.call('EXISTS', gathering) == 0 then
  return nil
end
number = math.max(now_us(), (number or 0) + 1)
-- First, as a full server then lets the script finish, and a flush is what frees its memory.
redis.call('RENAME', gathering, batch)
redis.call('SET', last, digits(number))
return {number, 1}
