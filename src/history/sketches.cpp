#include "history/sketches.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace headcount {

Result<SketchCount> add_to_sketch(const SketchStore& store, const SiteHead& site, const std::string& name,
                                  Instant time, const HyperLogLog& ids) {
  const std::vector<std::string> names = store.names(site.key);
  if (names.size() >= kMaxSketchNames && !std::ranges::binary_search(names, name)) {
    return refuse("too_many_sketches",
                  fmt::format("a site holds at most {} named sketches", kMaxSketchNames));
  }
  const Window period = site.rulebook->period_at(time);
  HyperLogLog all = ids;
  store.update(site.key, name, period.from, [&](std::string_view stored) {
    if (!stored.empty()) all.merge(stored);
    return all.bytes();
  });
  return SketchCount{period, all.estimate()};
}

HyperLogLog merge_sketches(const SketchStore& store, SiteKey site, const std::string& name, Window window) {
  HyperLogLog all;
  store.read(site, name, window, [&](Instant, std::string_view stored) { all.merge(stored); });
  return all;
}

}  // namespace headcount
