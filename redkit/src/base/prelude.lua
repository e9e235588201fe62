-- Goes in front of every script.

-- The server's time in microseconds. Doubles hold it exactly until the year 2255.
local function now_us()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

local function now_ms()
  return math.floor(now_us() / 1000)
end

-- A whole number as text. Lua's own conversion keeps only 14 digits.
local function digits(number)
  return string.format('%d', number)
end

-- Those sections of INFO, or '' if the user may not ask. Asking all the same would fill the ACL log.
local function server_info(...)
  local known, allowed = pcall(redis.acl_check_cmd, 'INFO')
  return known and allowed and redis.call('INFO', ...) or ''
end

-- A request that its sender has given up may still arrive. A hash's field `void` has the latest such tokens.
local function make_void(key, token, ttl)
  local void = (redis.call('HGET', key, 'void') or ''):sub(-800)
  redis.call('HSET', key, 'void', void .. ' ' .. token)
  redis.call('PEXPIRE', key, ttl, 'NX')
end
