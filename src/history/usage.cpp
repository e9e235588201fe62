#include "history/usage.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "counting/limits.hpp"

namespace headcount {
namespace {

/// For each bucket, the figures and the length of its open time.
struct Gathered {
  std::vector<Sheet> sheets;
  std::vector<Duration> open;
};

void add_part(Figures& sum, const Figures& part) {
  sum.add(part);
  sum.footfall += part.footfall;
  sum.dwell.visits += part.dwell.visits;
  sum.dwell.total += part.dwell.total;
}

class Usage {
 public:
  Usage(HistoryReader& past, const UsageQuery& query, std::vector<Window> buckets, const SlicePolicy& policy)
      : past_(past),
        query_(query),
        buckets_(std::move(buckets)),
        policy_(policy),
        zones_(past.site().rulebook) {}

  Result<Stats> gather() && {
    std::vector<Subject> subjects = declared_subjects();
    if (subjects.size() * buckets_.size() > kMaxBuckets) return refuse(too_many_buckets(kMaxBuckets));
    if (query_.scope != UsageQuery::Scope::one && query_.subject.id.empty()) {
      std::set<Subject> undeclared;
      for (const Sheet& sheet : gathered_for({}).sheets) {
        for (const auto& [subject, figures] : sheet) {
          if (!subject.id.empty() && !settings().zone(subject.id)) undeclared.insert(subject);
        }
      }
      subjects.insert(subjects.end(), undeclared.begin(), undeclared.end());
    }
    if (subjects.size() * buckets_.size() > kMaxBuckets) return refuse(too_many_buckets(kMaxBuckets));
    past_.reserve(subjects.size() * buckets_.size() * kBytesABucket);

    for (std::size_t index = 0; index < buckets_.size(); ++index) {
      for (const Subject& subject : subjects) add_bucket(subject, index);
    }
    return std::move(stats_);
  }

 private:
  const SiteSettings& settings() const { return past_.rulebook().settings(); }

  std::vector<Subject> declared_subjects() {
    if (query_.scope == UsageQuery::Scope::one) return {query_.subject};
    const ZoneIndex root = zones_.intern(query_.subject.id);
    const Layout& layout = zones_.today();
    std::vector<Subject> subjects;
    if (root == kSite ? query_.scope == UsageQuery::Scope::all : !layout[root].declared)
      subjects.push_back(query_.subject);
    for (const ZoneIndex zone : layout.tree(root)) {
      if (query_.scope == UsageQuery::Scope::all || layout.tree(zone).size() == 1)
        subjects.push_back({zones_.id(zone)});
    }
    return subjects;
  }

  void add_bucket(const Subject& subject, std::size_t index) {
    Gathered& gathered = gathered_for(subject);
    if (gathered.open[index] == Duration::zero()) return;
    Bucket& bucket = stats_.buckets.emplace_back(subject, buckets_[index], gathered.sheets[index][subject]);
    if (query_.open_only) bucket.open = gathered.open[index];
    finish_bucket(bucket, past_.rulebook());
  }

  /// Zones with the same hours share one pass over history.
  Gathered& gathered_for(const Subject& subject) {
    const OpeningHours* hours =
        query_.open_only ? settings().hours_of(subject.door ? "" : subject.id) : nullptr;
    const auto [entry, added] = by_hours_.try_emplace(hours ? hours->text : "");
    if (added) entry->second = query_.open_only ? gather_open(hours) : gather_whole();
    return entry->second;
  }

  Sheets sheets_of(std::span<const Window> windows) {
    Sheets sheets = gather_sheets(
        past_, windows, query_.scope == UsageQuery::Scope::one ? std::optional(query_.subject) : std::nullopt,
        policy_);
    stats_.pending |= sheets.pending;
    return sheets;
  }

  Gathered gather_whole() {
    Gathered gathered{sheets_of(buckets_).sheets};
    for (const Window bucket : buckets_) gathered.open.push_back(bucket.length());
    return gathered;
  }

  // Open time is added up from whole hours, which history has stored. It has not stored who was there in
  // each.
  Gathered gather_open(const OpeningHours* hours) {
    Gathered gathered{std::vector<Sheet>(buckets_.size()), std::vector<Duration>(buckets_.size())};
    std::vector<int> parts_of(buckets_.size());
    std::vector<Window> parts;
    std::vector<std::size_t> owners;
    const auto add_up = [&] {
      const Sheets found = sheets_of(parts);
      for (std::size_t at = 0; at < parts.size(); ++at) {
        for (const auto& [subject, figures] : found.sheets[at]) {
          const auto [sum, first] = gathered.sheets[owners[at]].try_emplace(subject, figures);
          if (!first) add_part(sum->second, figures);
        }
      }
      parts.clear();
      owners.clear();
    };
    const Instant first_used = first_time_in_use();
    for (std::size_t index = 0; index < buckets_.size(); ++index) {
      for (const Window open :
           open_parts(buckets_[index], hours, settings().closed, past_.rulebook().timezone())) {
        gathered.open[index] += open.length();
        const Window used{std::max(open.from, first_used), open.to};
        const std::vector<Window> its_hours =
            past_.rulebook().buckets(used, {Step::Unit::hour}, SIZE_MAX).value();
        for (const Window hour : its_hours) {
          parts.push_back(hour);
          owners.push_back(index);
          ++parts_of[index];
          // A few days at a time, since each hour has a sheet of all the zones.
          if (constexpr std::size_t kMostParts = 100; parts.size() == kMostParts) add_up();
        }
      }
    }
    add_up();
    for (std::size_t index = 0; index < buckets_.size(); ++index) {
      for (auto& [subject, figures] : gathered.sheets[index])
        figures.lacks_details |=
            parts_of[index] > 1 && figures.entries + figures.exits + figures.unique + figures.seen > 0;
    }
    return gathered;
  }

  /// Spares a window that reaches back to 1900 a look at each of its hours.
  Instant first_time_in_use() {
    Instant first = past_.site().kept_from > kMinTime ? kMinTime : kNever;
    past_.journal().count_minutes(past_.site(), {}, [&](Minute minute, std::int64_t) {
      first = std::min<Instant>(first, std::chrono::floor<std::chrono::days>(minute));
      return false;
    });
    return first;
  }

  HistoryReader& past_;
  const UsageQuery& query_;
  std::vector<Window> buckets_;
  const SlicePolicy& policy_;
  Zones zones_;
  std::map<std::string, Gathered> by_hours_;
  Stats stats_;
};

}  // namespace

Result<Stats> usage_of(HistoryReader& past, UsageQuery query, const SlicePolicy& policy) {
  if (query.scope == UsageQuery::Scope::one && !query.open_only)
    return stats_of(past, query.subject, query.window, query.step, policy);
  query.window.to = std::min(query.window.to, past.site().clock + kMoment);
  return past.rulebook()
      .buckets(query.window, query.step, kMaxBuckets)
      .and_then([&](std::vector<Window> buckets) {
        return Usage(past, query, std::move(buckets), policy).gather();
      });
}

}  // namespace headcount
