#pragma once

#include <map>
#include <thread>

#include "ingest/writer.hpp"
#include "sites/rest.hpp"

namespace headcount {

/// Repairs shared live state from the journal, and raises and resolves the alerts about it. The long parts of
/// a repair run on its own thread, so events are journaled meanwhile.
class Mender {
 public:
  /// Has made one round when it returns.
  Mender(const Stores& stores, Sites& sites, Writer& writer);

 private:
  void mend_all();
  void mend(Site& site);
  /// In the site's turn: what is wrong with it that takes longer to repair.
  std::optional<Fault> examine(Site& site);
  void rebuild(Site& site);
  void resolve_alerts();

  const Stores& stores_;
  Sites& sites_;
  Writer& writer_;
  /// Of each site that was behind in the last few seconds.
  struct Trouble {
    Steady::time_point seen_at;
    Steady::time_point rest_until;
    bool told_unreachable = false;
  };
  std::map<SiteKey, Trouble> troubles_;
  Steady::time_point writes_refused_at_;
  Steady::time_point resolved_at_;
  std::jthread thread_;
};

}  // namespace headcount
