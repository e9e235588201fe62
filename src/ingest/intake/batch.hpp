#pragma once

#include <deque>
#include <span>

#include "ingest/intake/camera_views.hpp"
#include "ingest/intake/intake.hpp"
#include "ingest/intake/overlaps.hpp"
#include "ingest/intake/punches.hpp"

namespace headcount {

/// Reads deliveries into one submission, in which an index stands for an entry of one of them, and lists what
/// is rejected of them. For one thread at a time.
class Batch {
 public:
  /// `stores`, `deliveries` and `origin` must outlive this object.
  Batch(const Stores& stores, std::shared_ptr<Site> site, std::span<const Delivery> deliveries,
        const Origin& origin, profiles::SharedProfile profile);

  /// Fills in the submission under its `read_under`. It may be called again for other settings. Throws
  /// StoreError.
  void read_into(Submission& submission);

  /// Returns the submission's passes that still need a direction. `now` is the site's time.
  Punches punches_of(Submission& submission, Instant now) const;

  /// Takes the events at these ascending places out of the submission, as duplicates.
  static void drop_as_duplicates(Submission& submission, std::span<const std::size_t> places);

  /// Adds the receipt's rejections to the site's list, in place of those with the ids `replaced`, and raises
  /// the alerts that the deliveries call for.
  Result<void> finish(Receipt& receipt, std::span<const std::int64_t> replaced) const;

 private:
  struct Place {
    const Delivery* delivery;
    std::optional<std::size_t> entry;  ///< None for all of it.
    bool undirected = false;
  };

  void read_one(Submission& submission, const Delivery& delivery);
  /// Adds an entry to `contents` for each count that a notice ends.
  void take_notices(Submission& submission, const Delivery& delivery, profiles::Contents& contents);
  void add(Submission& submission, const Delivery& delivery, const profiles::Contents::Entry& entry,
           std::size_t place);
  void reject(Submission& submission, Place place, Problem problem, const json::value* event = nullptr);

  /// Gives each rejection its place in its delivery, and returns the rows for the rejected list.
  /// A delivery in which an erased person has an event is not kept.
  std::vector<Rejection> list(Receipt& receipt, Instant now) const;
  void list_one(const Delivery& delivery, Instant received, bool kept, std::span<Rejection> rejections,
                std::vector<Rejection>& rows) const;

  const Stores& stores_;
  std::shared_ptr<Site> site_;
  std::span<const Delivery> deliveries_;
  const Origin& origin_;
  profiles::SharedProfile profile_;
  CameraViews views_;
  std::vector<Place> places_;
  std::vector<Overlap> overlaps_;
  /// The part of each delivery that its profile does not know, which is listed as a delivery of its own.
  std::deque<Delivery> unknown_parts_;
  std::map<std::string, bool> online_;  ///< The last that each device said of itself.
};

}  // namespace headcount
