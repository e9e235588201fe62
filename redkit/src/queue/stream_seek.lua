-- Makes a group if it is missing, and given an id, takes it back to there.
-- Never ahead, which would skip jobs.
--
-- KEYS: the stream
-- ARGV: group, and perhaps an id
-- Reply: nil
ensure_group(KEYS[1], ARGV[1])
for _, group in ipairs(ARGV[2] and groups_of(KEYS[1]) or {}) do
  if group.name == ARGV[1] and padded(ARGV[2]) < padded(group['last-delivered-id']) then
    redis.call('XGROUP', 'SETID', KEYS[1], ARGV[1], ARGV[2])
  end
end
