#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <future>
#include <redkit/client.hpp>
#include <span>

#include "cluster/people_table.hpp"

namespace headcount::redis {

using BucketVisitor = std::function<void(BucketIndex, std::string_view bytes)>;

/// A page's key is not there. That is a loss, unless a new generation has just replaced it.
class PageMissing : public StoreError {
 public:
  PageMissing() : StoreError("a page of its people is missing") {}
};

/// One site's keys, which share a Cluster slot (docs/reference/storage.md). Each change has a random token,
/// since after a failover a position can come twice. Every call may throw redkit::Error.
class LiveKeys {
 public:
  static constexpr std::size_t kTokenBytes = 16;
  static std::string new_token();

  enum class Stored : std::int8_t { missing_key = -1, too_late = 0, yes = 1 };

  /// One step of the summary, or with `summary` a whole one in place of all before.
  struct Change {
    std::string token;
    PeopleTable table;
    std::string summary;
    std::string step;
  };

  LiveKeys(redkit::Client client, SiteKey site);

  const redkit::Client& client() const { return client_; }

  /// See read.lua. It also checks the first `pages`.
  std::future<redkit::Reply> read_summary(const std::string& token, std::size_t place, PageIndex pages) const;
  /// Returns nothing if Redis has no state for the site.
  std::optional<PeopleTable> read_table() const;
  std::string read_token() const;

  // The next methods throw PageMissing. Empty buckets are not visited.

  /// `buckets` are ascending.
  void read_buckets(std::span<const BucketIndex> buckets, const BucketVisitor& visit) const {
    visit_buckets(request_buckets(buckets), buckets, visit);
  }
  /// read_buckets in two halves: the first sends the requests, and the second waits for their replies.
  std::vector<std::future<redkit::Reply>> request_buckets(std::span<const BucketIndex> buckets) const;
  static void visit_buckets(std::vector<std::future<redkit::Reply>> replies,
                            std::span<const BucketIndex> buckets, const BucketVisitor& visit);
  void read_page(PageIndex page, const BucketVisitor& visit) const;
  /// Returns the buckets that are due by `time`, and recomputes their pages' due times from the other
  /// buckets.
  std::vector<BucketIndex> take_due(PeopleTable& table, Instant time) const;

  /// Sends the change, to be stored if the state still has the token `read`. `old_pages` is the number of
  /// pages that the state had then. The reply is a Stored. A large change waits for it here.
  std::future<redkit::Reply> commit(const std::string& read, const Change& change, const NewBuckets& buckets,
                                    PageIndex old_pages) const;
  /// Stores a whole generation beside the present one, and switches to it. If Redis has no room for both, the
  /// present one is deleted first.
  void replace(const Change& change, std::span<const NewBucket> buckets) const;
  void remove() const;

 private:
  redkit::Key key(std::string_view name) const { return redkit::Key(stem_ + std::string(name)); }
  redkit::Key people_key(PageIndex page, const std::string& generation = "") const;
  redkit::Key due_key(PageIndex page, const std::string& generation = "") const;
  redkit::Command script(const redkit::Script& script) const;
  static void add_head(redkit::Command& command, const Change& change);
  /// Returns the call of commit.lua. With `sets_apart`, plain HSETs of the buckets come before it, and all
  /// must run in a watched transaction.
  std::vector<redkit::Command> commit_commands(const std::string& read, const Change& change,
                                               const NewBuckets& buckets, PageIndex old_pages,
                                               bool sets_apart) const;
  /// Commits in a transaction whose WATCH makes the script's checks, so that the buckets can bypass Lua,
  /// which copies and hashes each argument. Returns nothing if a check or the transaction failed. The script
  /// alone then tells why, and is safe to send even if the transaction ran.
  std::optional<redkit::Reply> commit_watched(const std::string& read, const Change& change,
                                              const NewBuckets& buckets, PageIndex old_pages) const;
  /// Returns false if Redis has dropped part of the generation meanwhile.
  bool try_to_replace(const Change& change, std::span<const NewBucket> buckets,
                      const std::string& generation) const;
  /// Returns an upper bound for the indexes of the pages that exist from `first` on.
  PageIndex end_of_pages(PageIndex first) const;
  redkit::Deadline deadline_for(std::size_t buckets) const;

  redkit::Client client_;

  std::string stem_;
};

}  // namespace headcount::redis
