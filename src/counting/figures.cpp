#include "counting/figures.hpp"

#include <algorithm>

namespace headcount {
namespace {

constexpr std::array kSums{&Figures::entries,         &Figures::exits,     &Figures::expired,
                           &Figures::unmatched_exits, &Figures::sensor_in, &Figures::sensor_out,
                           &Figures::flagged};
constexpr std::array kOthers{&Figures::footfall, &Figures::unique, &Figures::seen, &Figures::peak};

// The bits of the number that ends the first format's figures.
constexpr unsigned kEstimatedBit = 1, kInUseFollows = 2, kTrafficFollows = 4, kUnknownUseFollows = 8;

void write_wide(ByteWriter& out, absl::uint128 number) {
  out.number(absl::Uint128High64(number));
  out.number(absl::Uint128Low64(number));
}

absl::uint128 read_wide(ByteReader& in) {
  const std::uint64_t high = in.number();
  return absl::MakeUint128(high, in.number());
}

}  // namespace

Dwell dwell_of(const Lengths& lengths) {
  Dwell dwell;
  for (const auto& [seconds, visits] : lengths) {
    dwell.visits += visits;
    dwell.total += seconds * visits;
  }
  const auto at_rank = [&](std::int64_t rank) -> std::int64_t {
    for (const auto& [seconds, visits] : lengths) {
      rank -= visits;
      if (rank <= 0) return seconds;
    }
    return 0;
  };
  dwell.twice_median = at_rank((dwell.visits + 1) / 2) + at_rank(dwell.visits / 2 + 1);
  dwell.p90 = at_rank((dwell.visits * 9 + 9) / 10);
  return dwell;
}

void Figures::add(const Figures& other) {
  for (const auto sum : kSums) this->*sum += other.*sum;
  area += other.area;
  in_use = in_use && other.in_use ? std::optional(*in_use + *other.in_use) : std::nullopt;
  unknown_use += other.unknown_use;
  unknown_area += other.unknown_area;
  usual_traffic += other.usual_traffic;
  lost_traffic += other.lost_traffic;
  if (other.peak > peak || (other.peak == peak && other.peak_at < peak_at)) {
    peak = other.peak;
    peak_at = other.peak_at;
  }
}

void Bucket::rate_use(std::optional<std::int64_t> capacity) {
  if (2 * figures.unknown_use > length()) return;
  const auto known = static_cast<double>((length() - figures.unknown_use).count());
  if (figures.in_use) share_in_use = static_cast<double>(figures.in_use->count()) / known;
  if (capacity > 0)
    utilisation =
        static_cast<double>(figures.area - figures.unknown_area) / known / static_cast<double>(*capacity);
}

void write_figures(ByteWriter& out, const Figures& figures) {
  for (const auto field : kSums) out.integer(figures.*field);
  for (const auto field : kOthers) out.integer(figures.*field);
  out.instant(figures.peak_at);
  write_wide(out, figures.area);
  const Dwell& dwell = figures.dwell;
  for (const std::int64_t value : {dwell.visits, dwell.total, dwell.twice_median, dwell.p90})
    out.integer(value);
  const bool in_use = figures.in_use && figures.peak > 0;
  const bool unknown_use = figures.unknown_use > Duration::zero();
  out.number((figures.estimated ? kEstimatedBit : 0) | (in_use ? kInUseFollows : 0) |
             (figures.usual_traffic > 0 ? kTrafficFollows : 0) | (unknown_use ? kUnknownUseFollows : 0));
  if (in_use) out.duration(*figures.in_use);
  if (unknown_use) {
    out.duration(figures.unknown_use);
    write_wide(out, figures.unknown_area);
  }
  if (figures.usual_traffic == 0) return;
  write_wide(out, figures.usual_traffic);
  write_wide(out, figures.lost_traffic);
}

Figures read_figures(ByteReader& in) {
  Figures figures;
  for (const auto field : kSums) figures.*field = in.integer();
  for (const auto field : kOthers) figures.*field = in.integer();
  figures.peak_at = in.instant();
  figures.area = read_wide(in);
  figures.dwell = {in.integer(), in.integer(), in.integer(), in.integer()};
  const std::uint64_t bits = in.number();
  figures.estimated = (bits & kEstimatedBit) != 0;
  if (figures.peak > 0) figures.in_use.reset();
  if ((bits & kInUseFollows) != 0) figures.in_use = in.duration();
  if ((bits & kUnknownUseFollows) != 0) {
    figures.unknown_use = in.duration();
    figures.unknown_area = read_wide(in);
  }
  if ((bits & kTrafficFollows) == 0) return figures;
  figures.usual_traffic = read_wide(in);
  figures.lost_traffic = read_wide(in);
  return figures;
}

void fill_footfall(Sheet& sheet, const SiteSettings& settings) {
  // Those whom a zone's sensors saw beyond its known people also came to each zone above it, up to the
  // first whose own sensors saw them.
  std::vector<std::pair<std::string, std::int64_t>> unknown;
  for (auto& [subject, figures] : sheet) {
    const bool site = subject == Subject{};
    figures.footfall = site ? figures.entries : std::max(figures.entries, figures.sensor_in);
    if (!subject.door && figures.footfall > figures.entries) {
      unknown.emplace_back(subject.id, figures.footfall - figures.entries);
    }
  }
  for (auto& [zone_id, people] : unknown) {
    while (!zone_id.empty()) {
      zone_id = settings.parent_of(zone_id);
      Figures& above = sheet[Subject{zone_id}];
      if (!zone_id.empty() && above.sensor_in > 0) break;
      above.footfall += people;
    }
  }
}

std::string pack_detail(DistinctMode mode, const EachId& unique, const EachId& seen, const Lengths& lengths) {
  ByteWriter out;
  out.text(pack_ids(mode, unique));
  out.text(pack_ids(mode, seen));
  std::int64_t previous = 0;
  for (const auto& [seconds, visits] : lengths) {
    out.integer(seconds - std::exchange(previous, seconds));
    out.integer(visits);
  }
  return out.take();
}

std::optional<std::string> rename_in_detail(std::string_view packed, std::string_view id,
                                            std::string_view alias) {
  ByteReader in(packed);
  ByteWriter out;
  bool found = false;
  for (const std::string_view set : {in.text(), in.text()}) {
    const std::optional<std::string> renamed = rename_in_ids(set, id, alias);
    out.text(renamed ? *renamed : set);
    found |= renamed.has_value();
  }
  if (!found) return std::nullopt;
  out.raw(in.rest());
  return out.take();
}

void Detail::add(std::string_view packed) {
  ByteReader in(packed);
  unique_.add(in.text());
  seen_.add(in.text());
  for (std::int64_t seconds = 0; !in.done();) {
    seconds += in.integer();
    lengths_[seconds] += in.integer();
  }
}

void Detail::fill(Figures& figures) const {
  figures.unique = unique_.count();
  figures.seen = seen_.count();
  figures.estimated = unique_.estimated();
  figures.dwell = dwell_of({lengths_.begin(), lengths_.end()});
}

}  // namespace headcount
