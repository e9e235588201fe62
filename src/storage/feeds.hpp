#pragma once

// A site's feed of changes is stored in numbered *chunks*, from the time that someone first asks for it.
//
// The site's row in `feeds` says which chunks count, and how far into the journal they go. Every write moves
// the row's revision on from the one that its writer knew, so two nodes never both add to a feed. Chunks
// before `first_chunk` are rubbish, which is deleted a little at a time. Each chunk has a random tag, and a
// cursor carries that tag, so a cursor is never taken for a place in a feed that was restored or built again.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/database.hpp"

namespace headcount {

struct FeedHead {
  static constexpr Position kUnbuilt = -1;

  std::int64_t revision = 0;
  std::int64_t first_chunk = 0, next_chunk = 0;
  Position position = kUnbuilt;  ///< Until the feed is built, readers see none of its chunks.
  Instant clock = kMinTime;
};

struct FeedChunk {
  std::int64_t number = 0;
  std::int64_t tag = 0;
  Instant clock;  ///< The site's clock at its last change, by which retention goes.
  std::string bytes;
};

/// How far one webhook has got in one site's feed.
struct FeedDelivery {
  std::string delivered;  ///< A cursor; empty before the first batch.
  std::int64_t batch =
      0;  ///< If not 0, the size of a batch that has been tried, and must be sent the same again.
  std::int64_t tries = 0;
};

/// One snapshot of a site's feed.
class FeedView {
 public:
  FeedView(sql::Database::Borrowed db, SiteKey site) : db_(std::move(db)), site_(site) {}

  /// Returns nothing if nobody has asked for the feed.
  std::optional<FeedHead> head();
  /// Visits the chunks from this number on, until `visit` returns false.
  void each_chunk(std::int64_t from, const std::function<bool(const FeedChunk&)>& visit);
  /// Empty if there is none.
  std::string checkpoint();

 private:
  sql::Database::Borrowed db_;
  SiteKey site_;
};

/// Safe to use from any thread and node. Every call may throw StoreError.
class FeedStore {
 public:
  explicit FeedStore(sql::Database& database) : database_(database) {}

  FeedView view(SiteKey site) const { return {database_.read(), site}; }
  std::map<SiteKey, FeedHead> heads() const;
  /// Asks for the site's feed to be built, unless it has one.
  void open(SiteKey site) const;
  /// Stores the head with the next revision, and the chunks in place of any with their numbers. Throws
  /// Conflict if the stored head does not have the revision of `head`. An empty checkpoint leaves the old
  /// one.
  void write(SiteKey site, FeedHead& head, std::span<const FeedChunk> chunks,
             std::string_view checkpoint = {}) const;
  /// Deletes some of the chunks before the first. Returns false if none was left.
  bool purge(SiteKey site) const;

  /// Returns nothing if the webhook's next try is not due. Otherwise no other caller gets one before `until`.
  std::optional<FeedDelivery> take_delivery(const std::string& webhook, SiteKey site, Instant now,
                                            Instant until) const;
  void put_delivery(const std::string& webhook, SiteKey site, const FeedDelivery& delivery,
                    Instant due) const;

 private:
  sql::Database& database_;
};

namespace sql {

/// Makes the site's feed, if it has one, start again from nothing.
void restart_feed(Connection& db, SiteKey site);
/// Deletes some of the chunks before this number. Returns false if none was left.
bool purge_feed_chunks(Connection& db, SiteKey site, std::int64_t before);

}  // namespace sql
}  // namespace headcount
