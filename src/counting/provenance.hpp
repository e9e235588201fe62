#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace headcount {

/// Who sent an event, and whether it has been taken back. The events of a request share one copy.
class Provenance {
 public:
  struct Voided {
    std::int64_t id = 0;   ///< The void's id.
    bool in_bulk = false;  ///< The void named a whole trace or a device's window, and not this very event.

    bool operator==(const Voided&) const = default;
  };

  struct Facts {
    std::string key;     ///< The name of the key that sent the event; empty if there was none.
    std::string upload;  ///< The trace id of the upload, if the event came from a file.
    std::vector<Voided> voids;

    bool operator==(const Facts&) const = default;
  };

  Provenance() = default;
  explicit Provenance(Facts facts)
      : facts_(facts == Facts{} ? nullptr : std::make_shared<const Facts>(std::move(facts))) {}

  /// The provenance of what a key sends outside an upload. It lives as long as the process and has no
  /// reference count, for which the threads that validate and publish events would otherwise contend.
  static Provenance of_key(const std::string& key);

  const Facts& facts() const {
    static const Facts none;
    return facts_ ? *facts_ : none;
  }
  bool voided() const { return facts_ && !facts_->voids.empty(); }
  bool voided_only_in_bulk() const {
    return voided() && std::ranges::all_of(facts_->voids, &Voided::in_bulk);
  }

  bool operator==(const Provenance& other) const {
    return facts_ == other.facts_ || facts() == other.facts();
  }

 private:
  std::shared_ptr<const Facts> facts_;
};

}  // namespace headcount
