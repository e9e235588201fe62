#include "cluster/live_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/metrics.hpp"
#include "counting/prefetch.hpp"
#include "formats/ids.hpp"
#include "live_scripts.hpp"

namespace headcount::redis {
namespace {

using namespace std::chrono_literals;
using redkit::Command;
using redkit::Reply;

/// A field of each page's hash and a member of its sorted set, so that neither key goes when it is empty.
constexpr std::string_view kPlaceholder = "-";
/// The token of a state whose change broke off.
constexpr std::string_view kTorn = "torn";
/// A generation whose node died before the switch goes after this.
constexpr std::chrono::seconds kUnfinishedLasts = 5min;

std::int64_t score_of(Instant time) { return time.time_since_epoch().count(); }
BucketIndex field_of(BucketIndex bucket) { return bucket % kBucketsInAPage; }

BucketIndex bucket_at(PageIndex page, const Reply& field) {
  return page * kBucketsInAPage + static_cast<BucketIndex>(field.integer());
}

/// The arguments for one page's HSET, HDEL, ZADD and ZREM.
struct PageEdits {
  using Arguments = std::vector<redkit::Argument>;
  Arguments set, removed, scheduled, unscheduled;

  void add_placeholder() {
    set.insert(set.end(), {kPlaceholder, ""});
    scheduled.insert(scheduled.end(), {score_of(kNever), kPlaceholder});
  }

  void add(BucketIndex index, const NewBucket& bucket) {
    const BucketIndex field = field_of(index);
    if (bucket.empty()) {
      if (bucket.stored_due == kNever) return;
      removed.emplace_back(field);
      unscheduled.emplace_back(field);
      return;
    }
    set.emplace_back(field);
    set.emplace_back(bucket.pack());
    if (bucket.due != bucket.stored_due) scheduled.insert(scheduled.end(), {score_of(bucket.due), field});
  }
};

Command& add_all(Command& command, PageEdits::Arguments& arguments) {
  for (redkit::Argument& argument : arguments) command.add(std::move(argument));
  return command;
}

}  // namespace

std::string LiveKeys::new_token() { return new_trace_id().substr(0, kTokenBytes); }

LiveKeys::LiveKeys(redkit::Client client, SiteKey site)
    : client_(std::move(client)), stem_(fmt::format("live:{{{}}}:", site)) {}

redkit::Key LiveKeys::people_key(PageIndex page, const std::string& generation) const {
  return key(fmt::format("{}people:{}", generation, page));
}

redkit::Key LiveKeys::due_key(PageIndex page, const std::string& generation) const {
  return key(fmt::format("{}due:{}", generation, page));
}

Command LiveKeys::script(const redkit::Script& script) const {
  Command command(script, key("head"), key("zones"), key("steps"));
  command.idempotent();
  return command;
}

void LiveKeys::add_head(Command& command, const Change& change) {
  const PeopleTable& table = change.table;
  command.add(change.token, table.pack(), table.pages(), table.position, change.summary);
}

redkit::Deadline LiveKeys::deadline_for(std::size_t buckets) const {
  return client_.timeout() + buckets * 100us;
}

std::future<Reply> LiveKeys::read_summary(const std::string& token, std::size_t place,
                                          PageIndex pages) const {
  static const redkit::Script read(lua::read_script);
  Command command = script(read);
  for (PageIndex page = 0; page < pages; ++page) command.add(people_key(page), due_key(page));
  command.add(token, place);
  return client_.call_async(std::move(command));
}

std::optional<PeopleTable> LiveKeys::read_table() const {
  const Reply reply = client_.call(Command("HGET", key("head"), "table").idempotent());
  return reply.is_nil() ? std::nullopt : std::optional(PeopleTable::unpack(reply.string()));
}

std::string LiveKeys::read_token() const {
  return client_.call(Command("HGET", key("head"), "token").idempotent()).optional_string().value_or("");
}

std::vector<std::future<Reply>> LiveKeys::request_buckets(std::span<const BucketIndex> buckets) const {
  // Not one pipeline, so that the first pages are worked on while Redis looks up the rest.
  std::vector<std::future<Reply>> replies;
  for (auto next = buckets.begin(); next != buckets.end();) {
    const PageIndex page = page_of(*next);
    Command command("HMGET", people_key(page), kPlaceholder);
    for (; next != buckets.end() && page_of(*next) == page; ++next) command.add(field_of(*next));
    replies.push_back(client_.call_async(std::move(command.idempotent()), deadline_for(buckets.size())));
  }
  return replies;
}

void LiveKeys::visit_buckets(std::vector<std::future<Reply>> replies, std::span<const BucketIndex> buckets,
                             const BucketVisitor& visit) {
  auto bucket = buckets.begin();
  for (std::future<Reply>& reply : replies) {
    const Reply page = reply.get();
    if (page[0].is_nil()) throw PageMissing();
    // Another thread has received them.
    for (const Reply& bytes : page.array()) {
      if (!bytes.is_nil()) prefetch_bytes(bytes.string());
    }
    for (const Reply& bytes : std::span(page.array()).subspan(1)) {
      if (!bytes.is_nil()) visit(*bucket, bytes.string());
      ++bucket;
    }
  }
}

void LiveKeys::read_page(PageIndex page, const BucketVisitor& visit) const {
  const Reply reply = client_.call(Command("HGETALL", people_key(page)).idempotent());
  const std::vector<Reply>& items = reply.array();
  if (items.empty()) throw PageMissing();
  for (std::size_t at = 0; at < items.size(); at += 2) {
    if (items[at].string() != kPlaceholder) visit(bucket_at(page, items[at]), items[at + 1].string());
  }
}

std::vector<BucketIndex> LiveKeys::take_due(PeopleTable& table, Instant time) const {
  std::vector<PageIndex> pages;
  std::vector<Command> commands;
  for (PageIndex page = 0; page < table.pages(); ++page) {
    if (table.page_due[page] > time) continue;
    pages.push_back(page);
    commands.emplace_back("ZRANGE", due_key(page), "-inf", score_of(time), "BYSCORE").idempotent();
    commands
        .emplace_back("ZRANGE", due_key(page), score_of(time) + 1, "+inf", "BYSCORE", "LIMIT", 0, 1,
                      "WITHSCORES")
        .idempotent();
  }
  std::vector<BucketIndex> due;
  if (pages.empty()) return due;
  const std::vector<Reply> replies = client_.pipeline(commands, deadline_for(pages.size() * 10));
  for (std::size_t at = 0; at < pages.size(); ++at) {
    const Reply& next = replies[2 * at + 1];
    if (next.array().empty()) throw PageMissing();
    table.page_due[pages[at]] = next[0].string() == kPlaceholder
                                    ? kNever
                                    : Instant{Duration{static_cast<std::int64_t>(next[1].real())}};
    for (const Reply& field : replies[2 * at].array()) due.push_back(bucket_at(pages[at], field));
  }
  return due;
}

std::future<Reply> LiveKeys::commit(const std::string& read, const Change& change, const NewBuckets& buckets,
                                    PageIndex old_pages) const {
  const redkit::Deadline deadline = deadline_for(buckets.indexes.size());
  if (buckets.are_many()) {
    if (std::optional<Reply> stored = commit_watched(read, change, buckets, old_pages)) {
      std::promise<Reply> reply;
      reply.set_value(*std::move(stored));
      return reply.get_future();
    }
  }
  return client_.call_async(std::move(commit_commands(read, change, buckets, old_pages, false).front()),
                            deadline);
}

std::vector<Command> LiveKeys::commit_commands(const std::string& read, const Change& change,
                                               const NewBuckets& buckets, PageIndex old_pages,
                                               bool sets_apart) const {
  static const redkit::Script commit(lua::commit_script);
  std::map<PageIndex, PageEdits> pages;
  for (PageIndex page = old_pages; page < change.table.pages(); ++page) pages[page].add_placeholder();
  for (std::size_t at = 0; at < buckets.indexes.size(); ++at) {
    constexpr std::size_t kAhead = 4;
    if (at + kAhead < buckets.indexes.size()) prefetch_bytes(buckets.buckets[at + kAhead].people.bytes());
    pages[page_of(buckets.indexes[at])].add(buckets.indexes[at], buckets.buckets[at]);
  }

  std::vector<Command> commands;
  // Redis does not undo a transaction that fails half way, and only the script's last step ends this token.
  if (sets_apart) commands.emplace_back("HSET", key("head"), "token", kTorn);
  Command command = script(commit);
  add_head(command.add(sets_apart ? kTorn : read), change);
  command.add(change.token + change.step);
  for (auto& [page, edits] : pages) {
    // A new page is left to the script, which first deletes what an earlier generation had there.
    if (sets_apart && page < old_pages && !edits.set.empty()) {
      add_all(commands.emplace_back("HSET", people_key(page)), edits.set);
      edits.set.clear();
    }
    command.add(people_key(page), due_key(page), page);
    for (PageEdits::Arguments* list : {&edits.set, &edits.removed, &edits.scheduled, &edits.unscheduled})
      add_all(command.add(list->size()), *list);
  }
  commands.push_back(std::move(command));
  return commands;
}

std::optional<Reply> LiveKeys::commit_watched(const std::string& read, const Change& change,
                                              const NewBuckets& buckets, PageIndex old_pages) const {
  std::vector<redkit::Key> keys{key("head"), key("zones"), key("steps")};
  for (PageIndex page = 0; page < old_pages; ++page)
    keys.insert(keys.end(), {people_key(page), due_key(page)});
  std::array checks{Command("HGET", key("head"), "token"), Command("EXISTS")};
  for (const redkit::Key& each : keys) checks[1].add(each);
  for (Command& check : checks) check.idempotent();
  const auto prepare = [&] {
    const std::vector<Reply> found = client_.pipeline(checks);
    return found[0].optional_string() == read && found[1].integer() == std::ssize(keys)
               ? commit_commands(read, change, buckets, old_pages, true)
               : std::vector<Command>();
  };
  std::vector<Reply> replies;
  try {
    replies = client_.watch(keys, prepare);
  } catch (const redkit::Error&) {
    return std::nullopt;
  }
  for (const Reply& reply : replies) reply.check();
  return replies.empty() ? std::nullopt : std::optional(std::move(replies.back()));
}

void LiveKeys::replace(const Change& change, std::span<const NewBucket> buckets) const {
  const std::string generation = "next:" + change.token + ":";
  const auto fits = [&] {
    try {
      if (try_to_replace(change, buckets, generation)) return true;
    } catch (const redkit::ServerError& error) {
      // In a transaction, OOM comes as EXECABORT.
      if (error.code() != "OOM" && error.code() != "EXECABORT") throw;
    }
    Command unlink("UNLINK");
    for (PageIndex page = 0; page < change.table.pages(); ++page)
      unlink.add(people_key(page, generation), due_key(page, generation));
    client_.call(unlink.idempotent());
    return false;
  };
  if (fits()) return;
  // Counts are stale until the new one is in place, which is better than for ever.
  remove();
  if (!fits()) throw StoreError("Redis has too little memory for the site's live state");
}

bool LiveKeys::try_to_replace(const Change& change, std::span<const NewBucket> buckets,
                              const std::string& generation) const {
  static const redkit::Script switch_over(lua::switch_script);
  Command command = script(switch_over);
  for (PageIndex page = 0; page < change.table.pages(); ++page) {
    PageEdits edits;
    edits.add_placeholder();
    const BucketIndex first = page * kBucketsInAPage;
    for (BucketIndex index = first; index < std::min(first + kBucketsInAPage, buckets.size()); ++index)
      edits.add(index, buckets[index]);
    const redkit::Key people = people_key(page, generation);
    const redkit::Key due = due_key(page, generation);
    std::array commands{Command("HSET", people), Command("ZADD", due),
                        Command("EXPIRE", people, kUnfinishedLasts.count()),
                        Command("EXPIRE", due, kUnfinishedLasts.count())};
    add_all(commands[0], edits.set);
    add_all(commands[1], edits.scheduled);
    for (const Reply& reply : client_.transaction(commands)) reply.check();
    command.add(people, people_key(page), due, due_key(page));
  }
  for (PageIndex page = change.table.pages(), end = end_of_pages(page); page < end; ++page)
    command.add(people_key(page), due_key(page));
  add_head(command, change);
  const metrics::Stopwatch stopwatch(metrics::Timed::switch_script);
  return client_.call(command, deadline_for(change.table.pages() * 10)).integer() == 1;
}

PageIndex LiveKeys::end_of_pages(PageIndex first) const {
  // Not from the head, which may be what is lost.
  constexpr PageIndex kAtOnce = 16;
  for (;; first += kAtOnce) {
    Command exists("EXISTS");
    for (PageIndex page = first; page < first + kAtOnce; ++page) exists.add(people_key(page), due_key(page));
    if (client_.call(exists.idempotent()).integer() == 0) return first;
  }
}

void LiveKeys::remove() const {
  Command unlink("UNLINK", key("head"), key("zones"), key("steps"));
  for (PageIndex page = 0, end = end_of_pages(0); page < end; ++page)
    unlink.add(people_key(page), due_key(page));
  client_.call(unlink.idempotent());
}

}  // namespace headcount::redis
