-- Starts a run, or says why not. The key is a hash: `runner` and `until` while it runs, then `result`.
--
-- KEYS: the operation
-- ARGV: token, fingerprint, lease in ms, keep in ms, 1 to take over an abandoned run
-- Reply: {'run'}, {'done', result}, {'running'}, {'abandoned'} or {'mismatch'}
local key, token = KEYS[1], ARGV[1]
local fingerprint, runner, deadline, result, void =
  unpack(redis.call('HMGET', key, 'fingerprint', 'runner', 'until', 'result', 'void'))

if void and void:find(token, 1, true) then
  return {'abandoned'}
end
if fingerprint and fingerprint ~= ARGV[2] then
  return {'mismatch'}
end
if result then
  return {'done', result}
end
local now = now_ms()
if runner and runner ~= token then
  if tonumber(deadline) > now then
    return {'running'}
  elseif ARGV[5] ~= '1' then
    return {'abandoned'}
  end
end
redis.call('HSET', key, 'fingerprint', ARGV[2], 'runner', token, 'until', digits(now + ARGV[3]))
redis.call('PEXPIRE', key, digits(ARGV[3] + ARGV[4]))
return {'run'}
