#pragma once

// Reading a stored feed of changes.

#include "counting/presence_change.hpp"
#include "counting/problem.hpp"
#include "storage/feeds.hpp"

namespace headcount {

/// A place in a feed: after so many changes of one chunk.
struct FeedCursor {
  static constexpr std::size_t kWholeChunk = 0;

  std::int64_t chunk = 0;
  std::int64_t tag = 0;
  std::size_t changes = kWholeChunk;

  /// Refuses text that is no cursor with "bad_value".
  static Result<FeedCursor> parse(std::string_view text);
  std::string text() const;
};

struct FeedQuery {
  std::optional<FeedCursor> after;  ///< Unset for the start of the feed.
  std::size_t limit = 1000;
  /// If set, only the changes that it accepts are returned.
  std::function<bool(const PresenceChange&)> keeps;
};

struct FeedPage {
  struct Entry {
    PresenceChange change;
    FeedCursor cursor;  ///< The place after the change.
  };

  std::vector<Entry> entries;
  FeedCursor cursor;
  bool more = false;
  FeedHead head;  ///< What the feed was when the page was read.
};

/// `head` is the view's own, and must be of a feed that is built. Refuses a cursor that the feed no longer
/// has with "cursor_gone". Throws StoreError and DamagedData.
Result<FeedPage> read_feed_page(FeedView& view, const FeedHead& head, const FeedQuery& query);

tl::unexpected<Problem> cursor_gone();

}  // namespace headcount
