#include "upkeep/rebuild.hpp"

#include "sites/recount.hpp"

namespace headcount {

void rebuild(
    const Stores& stores, Writer& writer, Site& site,
    const std::function<std::shared_ptr<LiveState>(Past&)>& build,
    const std::function<void(Committer&, const Standpoint&, const std::shared_ptr<LiveState>&)>& install) {
  constexpr int kTries = 3;
  for (int tries = 0; tries < kTries; ++tries) {
    const std::shared_ptr<LiveState> fresh = [&] {
      Past past = site.past(stores);
      return build(past);
    }();
    const auto follow = [&](const Standpoint& head) {
      if (stores.journal.changes(head, fresh->position()).recount_from) return false;
      catch_up(stores.journal, head, *fresh);
      return true;
    };
    // First here, so that the writer has little left to do.
    if (follow(site.state()->head) && writer.run([&](Committer& committer) {
          const Standpoint head = committer.settle(site);
          if (!follow(head)) return false;
          install(committer, head, fresh);
          return true;
        })) {
      return;
    }
  }
  throw StoreError("the site's settings or roster kept changing during the recount");
}

}  // namespace headcount
