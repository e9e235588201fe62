-- A sliding window that moves in steps. A step counts until a period after its end, so the limit holds in
-- every span. See prelude.lua for keys, arguments and reply.
--
-- The key is a string, which takes one read and one write. Its head is what is used, and the number of the
-- last step. Each step that allowed anything follows, oldest first: the low bits of its number, and its cost.
local HEAD, HEAD_SIZE, STEP, STEP_SIZE, WRAP = '>dd', 16, '>I2I5', 7, 65536
local length = math.ceil(period / 100)
local present = math.floor(now / length)
local write, read = struct.pack, struct.unpack

local function time_left(step)
  return (step + 1) * length + period - now
end

local oldest, ttl = math.floor((now - period) / length), digits(time_left(present) / 1000 + 2)
local stored, written = redis.call('MGET', unpack(KEYS)), {}

return decide_each(function(key, cost, place)
  local state = written[key] or stored[place] or write(HEAD, 0, 0)
  local used, last = read(HEAD, state)
  local at = HEAD_SIZE + 1
  while at < #state do
    local low, spent = read(STEP, state, at)
    if last - (last - low) % WRAP >= oldest then
      break
    end
    used, at = used - spent, at + STEP_SIZE
  end

  if cost == 0 then
    return math.max(limit - used, 0)
  end
  if used + cost > limit then
    local left = used
    local low, spent
    repeat
      low, spent, at = read(STEP, state, at)
      left = left - spent
    until left + cost <= limit
    return {0, math.max(limit - used, 0), time_left(last - (last - low) % WRAP)}
  end

  -- A clock that steps back stays in the last step.
  local step, kept, spent = present > last and present or last, #state, 0
  if step == last then
    kept = kept - STEP_SIZE
    spent = select(2, read(STEP, state, kept + 1))
  end
  state = write(HEAD, used + cost, step) .. state:sub(at, kept) .. write(STEP, step % WRAP, spent + cost)
  redis.call('SET', key, state, 'PX', step == present and ttl or digits(time_left(step) / 1000 + 2))
  written[key] = state
  return limit - used - cost
end)
