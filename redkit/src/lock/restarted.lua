-- KEYS: the lock, which picks the server
-- Reply: 1 if the server has just started and has loaded keys; 0 if not, or if the user has no right to INFO
local info = server_info('server', 'persistence')
local function number(field)
  return tonumber(info:match('\n' .. field .. ':(%d+)') or 0)
end
local loaded = number('rdb_last_load_keys_loaded') + number('rdb_last_load_keys_expired')
return number('uptime_in_seconds') <= 1 and loaded > 0 and 1 or 0
