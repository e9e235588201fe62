#include "presence/feed_pages.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "formats/ids.hpp"

namespace headcount {

Result<FeedCursor> FeedCursor::parse(std::string_view text) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(text), '.');
  FeedCursor cursor;
  if (parts.size() == 3 && absl::SimpleAtoi(parts[0], &cursor.chunk) &&
      absl::SimpleAtoi(parts[1], &cursor.tag) && absl::SimpleAtoi(parts[2], &cursor.changes))
    return cursor;
  return refuse("bad_value", fmt::format("{} is not a cursor of the feed of changes", in_quotes(text)));
}

std::string FeedCursor::text() const { return fmt::format("{}.{}.{}", chunk, tag, changes); }

tl::unexpected<Problem> cursor_gone() {
  return refuse("cursor_gone",
                "the feed no longer has that cursor, after an erasure, retention or a restore; empty your "
                "lists, and start again with no cursor");
}

Result<FeedPage> read_feed_page(FeedView& view, const FeedHead& head, const FeedQuery& query) {
  // A filter may pass over a long stretch.
  constexpr std::size_t kMostRead = 200'000;
  const std::optional<FeedCursor>& after = query.after;
  if (after && after->chunk < head.first_chunk) return cursor_gone();
  FeedPage page{.head = head};
  bool found = !after;
  std::size_t read = 0;
  view.each_chunk(after ? after->chunk : head.first_chunk, [&](const FeedChunk& chunk) {
    std::vector<PresenceChange> changes;
    read_changes(chunk.bytes, [&](const PresenceChange& change) { changes.push_back(change); });
    std::size_t at = 0;
    if (!found) {
      // Retention empties the last chunk that it drops, and leaves a cursor at that chunk's end good.
      found = chunk.number == after->chunk && chunk.tag == after->tag && after->changes <= changes.size();
      if (!found) return false;
      at = after->changes == FeedCursor::kWholeChunk ? changes.size() : after->changes;
      page.cursor = *after;
    }
    for (; at < changes.size(); ++at) {
      const bool kept = !query.keeps || query.keeps(changes[at]);
      page.more = (kept && page.entries.size() == query.limit) || ++read > kMostRead;
      if (page.more) return false;
      page.cursor = {chunk.number, chunk.tag, at + 1 < changes.size() ? at + 1 : FeedCursor::kWholeChunk};
      if (kept) page.entries.push_back({std::move(changes[at]), page.cursor});
    }
    page.cursor = {chunk.number, chunk.tag};
    return true;
  });
  if (!found) return cursor_gone();
  return page;
}

}  // namespace headcount
