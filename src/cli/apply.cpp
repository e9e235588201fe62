#include "cli/apply.hpp"

#include <fmt/format.h>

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

/// A table of the settings that the site would lose only because the file leaves them out; empty if none.
std::string losses_by_omission(const json::value& before, const json::value& after, const json::value& file) {
  Values values;
  Values given;
  collect(before, "", 0, values);
  collect(after, "", 1, values);
  collect(file, "", 0, given);
  const auto is_given = [&](const std::string& key) {
    for (std::size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
      const auto table = given.find(key.substr(0, dot));
      if (table != given.end() && table->second[0].is_null()) return true;
    }
    return given.contains(key);
  };
  TextTable table({{"Setting"}, {"Now"}});
  bool any = false;
  for (const auto& [key, sides] : values) {
    if (sides[0].is_null() || sides[0] == sides[1] || has_parts(values, key) || is_given(key)) continue;
    table.add({key, cell_of(json::object{{"now", sides[0]}}, "now")});
    any = true;
  }
  return any ? table.text() : "";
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
  const std::string losses =
      options.merge || options.replace ? "" : losses_by_omission(*before, wanted, *file);
  constexpr std::string_view kChoice = "add --merge to keep them, or --replace to drop them";
  if (options.dry_run) {
    if (!losses.empty())
      fmt::print(stderr, "headcount: the file leaves out settings that the site has; {}\n", kChoice);
    return show_changes(options, *before, wanted);
  }
  if (!losses.empty()) {
    fmt::print(stderr, "{}\n", losses);
    return fail(fmt::format("nothing was changed, since the file leaves out these settings; {}", kChoice));
  }
  const Result<json::value> after =
      client.call(options.merge ? "PATCH" : "PUT",
                  with_query("", {{"from", options.from}, {"confirm", options.yes ? "true" : ""}}),
                  "application/json", to_text(options.merge ? *file : wanted));
  return after ? show_changes(options, *before, *after) : fail(after.error().message);
}

}  // namespace headcount
