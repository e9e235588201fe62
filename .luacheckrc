max_line_length = 110

-- Redis runs scripts under Lua 5.1 and hands them these.
std = "lua51"
read_globals = { "redis", "KEYS", "ARGV" }

-- wrk runs LuaJIT and finds its hooks by name.
files["bench/ingest.lua"] = {
  std = "luajit",
  read_globals = { "wrk" },
  globals = { "setup", "init", "request", "response", "done", "tally" },
}
