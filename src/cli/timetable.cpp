#include "cli/timetable.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

/// A class's settings, each as a phrase. The usual grace is left out.
std::vector<std::string> phrases_of_class(const json::value& weekly) {
  if (weekly.is_null()) return {};
  std::vector<std::string> phrases;
  std::vector<std::string> days;
  for (const json::value& day : rows_in(weekly, "days"))
    days.push_back(text_in(json::object{{"day", day}}, "day"));
  if (!text_in(weekly, "name").empty()) phrases.push_back(text_in(weekly, "name"));
  phrases.push_back("group " + text_in(weekly, "group"));
  phrases.push_back("room " + text_in(weekly, "zone_id"));
  phrases.push_back(
      fmt::format("{} {}-{}", fmt::join(days, " "), text_in(weekly, "start"), text_in(weekly, "end")));
  for (const char* key : {"every", "from", "until", "teacher", "grace", "early", "evidence"}) {
    if (!text_in(weekly, key).empty()) phrases.push_back(fmt::format("{} {}", key, text_in(weekly, key)));
  }
  std::erase(phrases, "grace 5m");
  return phrases;
}

std::string phrases_only_in(const json::value& weekly, const json::value& other) {
  std::vector<std::string> phrases = phrases_of_class(weekly);
  for (const std::string& shared : phrases_of_class(other)) std::erase(phrases, shared);
  return fmt::to_string(fmt::join(phrases, ", "));
}

/// A dry run lists every difference. A real run lists what it has changed or removed, so that it can be put
/// back.
std::string list_class_differences(const json::value& change, bool dry_run) {
  TextTable table({{"Class"}, {dry_run ? "Would be" : "Was"}, {"Before"}, {"After"}});
  bool any = false;
  for (const json::value& row : rows_in(change, "differences")) {
    const json::value& before = row.at("before");
    const json::value& after = row.at("after");
    if (before.is_null() && !dry_run) continue;
    const char* kept = before.is_null() ? "added" : "changed";
    table.add({text_in(row, "class"), after.is_null() ? "removed" : kept, phrases_only_in(before, after),
               phrases_only_in(after, before)});
    any = true;
  }
  return any ? table.text() + '\n' : "";
}

}  // namespace

int run_timetable(const ListUpload& options) {
  const Result<std::string> bytes = options.load();
  if (!bytes) return fail(fmt::format("{}: {}", options.path, bytes.error().message));
  SiteClient client(options.server);
  const Result<json::value> change = options.send(client, "/timetable", *bytes, options.dry_run);
  if (!change) return fail(change.error().message);
  for (const json::value& warning : rows_in(*change, "warnings"))
    fmt::print(stderr, "{}: {}\n", options.path, printable(text_in(warning, "message")));
  const auto sum = [&](std::string_view key) { return text_in(*change, key); };
  std::string sums = options.dry_run
                         ? fmt::format("Without --dry-run, {} would be added, {} changed and {} removed.",
                                       sum("added"), sum("changed"), sum("removed"))
                         : fmt::format("Classes read: {}. Added: {}. Changed: {}. Removed: {}.",
                                       sum("classes"), sum("added"), sum("changed"), sum("removed"));
  if (sum("lesson_changes") != "0")
    sums += fmt::format(" Single lessons cancelled, moved or put back: {}.", sum("lesson_changes"));
  return answer(list_class_differences(*change, options.dry_run) + sums + '\n', kDone);
}

}  // namespace headcount
