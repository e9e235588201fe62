#pragma once

#include <span>
#include <string>

#include "formats/ids.hpp"
#include "formats/profiles/catalogue.hpp"
#include "ingest/intake/delivery.hpp"
#include "ingest/writer.hpp"

namespace headcount {

/// Where deliveries come from, and how they are read.
struct Origin {
  std::string source;
  std::string profile;                    ///< Empty for events in headcount's own format.
  std::string trace_id = new_trace_id();  ///< The trace id for deliveries with no identity.
  std::string actor;                      ///< The key that sent the deliveries, if any.

  /// Whose time the events of a replay get, if an admin has said so.
  enum class Clock : std::uint8_t { by_settings, server, device };
  Clock clock = Clock::by_settings;

  /// A source's cursor, which is stored in the same commit as the events if any is accepted.
  const SourceCursor* cursor = nullptr;
};

/// Takes deliveries into a site's journal, and lists what cannot be read so that it can be replayed. Safe to
/// use from any thread but the writer's.
class Intake {
 public:
  /// The arguments must outlive this object.
  Intake(const Stores& stores, Writer& writer, profiles::Catalogue& profiles)
      : stores_(stores), writer_(writer), profiles_(profiles) {}

  /// With a receipt, each event is on disk in the journal or in the rejected list, and the deliveries may be
  /// acknowledged. With a refusal they must be given again. A rejection's index is its place in its delivery.
  /// The rejections with the ids `replaced` leave the list.
  Result<Receipt> take(const std::shared_ptr<Site>& site, std::span<const Delivery> deliveries,
                       const Origin& origin, std::span<const std::int64_t> replaced = {});

  /// Like `take` for one delivery, but waits for the commit only if a punch needs a direction. It may read
  /// the database. `done` is called once, on any thread.
  void take_later(const std::shared_ptr<Site>& site, Delivery delivery, Origin origin,
                  std::function<void(Result<Receipt>)> done);

  /// Refuses if `take` is already known to refuse. It does not query the database.
  Result<void> check_ready(const Origin& origin) const;

  const Stores& stores() const { return stores_; }
  profiles::Catalogue& profiles() const { return profiles_; }

 private:
  /// The arguments must last until `done` is called.
  void submit(const std::shared_ptr<Site>& site, std::span<const Delivery> deliveries, const Origin& origin,
              std::span<const std::int64_t> replaced, std::function<void(Result<Receipt>)> done);

  const Stores& stores_;
  Writer& writer_;
  profiles::Catalogue& profiles_;
};

}  // namespace headcount
