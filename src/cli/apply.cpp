#include "cli/apply.hpp"

#include <fmt/core.h>

#include <map>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "cli/settings_file.hpp"
#include "formats/ids.hpp"
#include "formats/settings_json.hpp"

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

int show_changes(const ApplyOptions& options, const json::value& before, const json::value& after) {
  Values values;
  collect(before, "", 0, values);
  collect(after, "", 1, values);
  json::array changes;
  TextTable table({{"Setting"}, {"Before"}, {"After"}});
  for (const auto& [key, sides] : values) {
    if (sides[0] == sides[1]) continue;
    changes.push_back({{"key", key}, {"before", sides[0]}, {"after", sides[1]}});
    table.add({key, text_in(changes.back(), "before"), text_in(changes.back(), "after")});
  }
  const std::string site = in_quotes(options.server.site);
  const std::string text =
      changes.empty() ? fmt::format("The site {} has these settings already.\n", site)
      : options.dry_run
          ? fmt::format("{}\nNothing was changed; without --dry-run, this would be.\n", table.text())
          : fmt::format("{}\nThe site {} is {}.\n", table.text(), site,
                        before.is_null() ? "created" : "changed");
  return answer(options.server, {{"changes", changes}, {"settings", after}}, text, kDone);
}

}  // namespace

int run_apply(const ApplyOptions& options) {
  const Result<json::value> file = read_settings_document(options.path);
  if (!file) return fail(file.error().message);
  SiteClient client(options.server.url, options.server.site);
  Result<json::value> before = client.call("GET", "");
  if (!before && (before.error().code != "not_found" || options.merge)) return fail(before.error().message);
  if (!before) before = json::value();

  json::value document = options.merge ? *before : json::object();
  merge_patch(document, *file);
  // A file that names no time zone must not move the site's days.
  const std::string timezone = text_in(*before, "timezone");
  const Result<SiteSettings> settings = read_settings(document, timezone.empty() ? "UTC" : timezone);
  if (!settings) return fail(fmt::format("{}: {}", options.path, settings.error().message));
  if (options.dry_run) return show_changes(options, *before, to_json(*settings));
  const Result<json::value> after =
      client.call(options.merge ? "PATCH" : "PUT", with_query("", {{"from", options.from}}),
                  "application/json", to_text(options.merge ? *file : to_json(*settings)));
  return after ? show_changes(options, *before, *after) : fail(after.error().message);
}

}  // namespace headcount
