-- An entry is a hash, or nothing.
--
--   expires   the end of what was loaded, in Unix ms; with `value`, unless that was absence
--   loader    the token of the load that may store a result; with `until`, the end of its lease
--   put       the value was put, and not loaded
--   skip      the token of a load whose result cannot be stored; the key then has nothing else
--
-- To invalidate is to delete the key, which voids the token with it. So a load that began before a change
-- can never be stored after it. The key's TTL is the later of the two ends.
local entry = KEYS[1]

local function keep_until(deadline)
  redis.call('PEXPIREAT', entry, digits(deadline), 'NX')
  redis.call('PEXPIREAT', entry, digits(deadline), 'GT')
end
