max_line_length = 110

-- Redis runs scripts under Lua 5.1 and hands them these.
std = "lua51"
read_globals = { "redis", "KEYS", "ARGV" }

-- redkit's build puts the preludes in front of each script, so their locals are read elsewhere.
files["redkit/src/**/prelude.lua"] = { ignore = { "211" } }
local function with_prelude(folder, names)
  files["redkit/src/" .. folder] = { read_globals = names }
end
with_prelude("", { "cmsgpack", "struct", "now_us", "now_ms", "digits", "make_void", "server_info" })
with_prelude("bloom", { "HEADER_BITS", "filter_at", "ready_filter_at", "all_places", "add_to" })
with_prelude("cache", { "entry", "keep_until" })
with_prelude("leaderboard", { "board", "stamps", "member_of", "count_better", "rows" })
with_prelude("limiter", { "limit", "period", "now", "expire_in", "decide_each" })
with_prelude("queue", {
  "bury", "unbury", "release_due", "ONLY_FOR", "is_current", "ensure_group", "records_of", "groups_of",
  "padded",
})

-- wrk runs LuaJIT and finds its hooks by name.
local wrk_script = {
  std = "luajit",
  read_globals = { "wrk" },
  globals = { "setup", "init", "request", "response", "done", "tally" },
}
files["bench/ingest.lua"] = wrk_script
