#include "cli/apply.hpp"

#include <fmt/core.h>

#include <map>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "cli/settings_file.hpp"
#include "formats/ids.hpp"
#include "formats/settings_json.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

/// By setting: its value before, and after.
using Values = std::map<std::string, std::array<json::value, 2>>;

void collect(const json::value& value, const std::string& path, std::size_t side, Values& values) {
  // A zone that sets nothing is a setting itself, but a table of no zones is not.
  if (!value.is_object() || (value.get_object().empty() && path.find('.') != std::string::npos))
    values[path].at(side) = value;
  if (!value.is_object()) return;
  for (const auto& member : value.get_object())
    collect(member.value(), (path.empty() ? "" : path + ".") + std::string(member.key()), side, values);
}

/// Whether the setting is a table that has settings of its own on either side.
bool has_parts(const Values& values, const std::string& key) {
  const auto next = values.lower_bound(key + '.');
  return next != values.end() && next->first.starts_with(key + '.');
}

std::string cell_of(const json::value& change, std::string_view side) {
  return change.at(side).is_object() ? "declared" : text_in(change, side);
}

std::string outcome_of(const ApplyOptions& options, bool created, bool changed) {
  const std::string site = in_quotes(options.server.site);
  const bool recounts = !created && !options.from.empty();
  if (!changed && !recounts) return fmt::format("The site {} has these settings already.\n", site);
  const std::string recounted = "recounted from " + printable(options.from);
  const std::string fate = created     ? "created"
                           : !recounts ? "changed"
                           : changed   ? "changed, and " + recounted
                                       : recounted;
  return fmt::format("{} site {} {} {}.\n", options.dry_run ? "Without --dry-run, the" : "The", site,
                     options.dry_run ? "would be" : "is", fate);
}

int show_changes(const ApplyOptions& options, const json::value& before, const json::value& after) {
  Values values;
  collect(before, "", 0, values);
  collect(after, "", 1, values);
  json::array changes;
  TextTable table({{"Setting"}, {"Before"}, {"After"}});
  for (const auto& [key, sides] : values) {
    if (sides[0] == sides[1] || has_parts(values, key)) continue;
    changes.push_back({{"key", key}, {"before", sides[0]}, {"after", sides[1]}});
    table.add({key, cell_of(changes.back(), "before"), cell_of(changes.back(), "after")});
  }
  const std::string text =
      (changes.empty() ? "" : table.text() + '\n') + outcome_of(options, before.is_null(), !changes.empty());
  return answer(options.server, {{"changes", changes}, {"settings", after}}, text, kDone);
}

}  // namespace

int run_apply(const ApplyOptions& options) {
  const Result<json::value> file = read_settings_document(options.path);
  if (!file) return fail(file.error().message);
  // As a failed export leaves it. Applied, it would clear every setting.
  if (file->is_object() && file->get_object().empty()) return fail(options.path + ": it has no settings");
  if (const auto from = parse_time(options.from, {}, "--from"); !from && !options.from.empty())
    return fail(from.error().message);
  SiteClient client(options.server);
  Result<json::value> before = client.call("GET", "");
  if (!before && (before.error().code != "not_found" || options.merge)) return fail(before.error().message);
  if (!before) before = json::value();

  json::value document = options.merge ? *before : json::object();
  merge_patch(document, *file);
  // A file that names no time zone must not move the site's days.
  const std::string timezone = text_in(*before, "timezone");
  const Result<SiteSettings> settings = read_settings(document, timezone.empty() ? "UTC" : timezone);
  if (!settings) return fail(fmt::format("{}: {}", options.path, settings.error().message));
  json::value wanted = to_json(*settings);
  // Only the server knows which it gives a new site.
  if (timezone.empty() && text_in(*file, "timezone").empty()) wanted.as_object().erase("timezone");
  if (options.dry_run) return show_changes(options, *before, wanted);
  const Result<json::value> after =
      client.call(options.merge ? "PATCH" : "PUT", with_query("", {{"from", options.from}}),
                  "application/json", to_text(options.merge ? *file : wanted));
  return after ? show_changes(options, *before, *after) : fail(after.error().message);
}

}  // namespace headcount
