-- A wrk script that posts one entry a request, each to a random one of the sites school-0, school-1...
-- Its argument is their number.

local sites

function init(arguments)
  sites = tonumber(arguments[1])
end

function request()
  local path = ("/v1/sites/school-%d/events"):format(math.random(0, sites - 1))
  local event = '{"person_id":"S2%08d","zone_id":"room-%d","direction":"in"}'
  local body = event:format(math.random(1000), math.random(40))
  return wrk.format("POST", path, nil, body)
end
