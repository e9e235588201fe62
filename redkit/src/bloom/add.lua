-- Adds to the filter and to the one being built, as far as they exist. It must make neither: a filter
-- with only these ids would deny all others.
--
-- KEYS: the filter, the next filter
-- ARGV: ids
-- Reply: nil
for _, key in ipairs(KEYS) do
  local filter = filter_at(key)
  if filter then
    add_to(filter, ARGV[1])
  end
end
