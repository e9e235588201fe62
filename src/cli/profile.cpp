#include "cli/profile.hpp"

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "cli/exit_status.hpp"
#include "cli/settings_file.hpp"
#include "formats/event_json.hpp"
#include "formats/files/tables.hpp"
#include "formats/ids.hpp"
#include "formats/profiles/catalogue.hpp"
#include "ingest/intake/delivery.hpp"
#include "ingest/intake/punches.hpp"

namespace headcount {
namespace {

Result<profiles::SharedProfile> profile_of(const ProfileOptions& options) {
  const std::filesystem::path file(options.name);
  if (!absl::EqualsIgnoreCase(file.extension().string(), ".toml"))
    return profiles::Catalogue(options.folder).find(options.name);
  return files::load_file(file)
      .and_then(profiles::Profile::of)
      .map([](profiles::Profile profile) {
        return std::make_shared<const profiles::Profile>(std::move(profile));
      })
      .map_error([&](const Problem& problem) {
        return Problem{problem.code, printable(options.name) + ": " + problem.message};
      });
}

}  // namespace

int run_profile_test(const ProfileOptions& options) {
  const Result<profiles::SharedProfile> profile = profile_of(options);
  if (!profile) return fail(profile.error().message);
  const Result<SettingsFile> site = read_settings_file(options.settings_path, options.timezone);
  if (!site) return fail(site.error().message);
  Delivery delivery{.envelope = {options.topic}};
  if (const Result<void> read = store(delivery.payload, files::load_file(options.path)); !read)
    return fail(printable(options.path) + ": " + read.error().message);
  for (const std::string& pair : options.query) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      return fail(fmt::format("--query {} is not NAME=VALUE", in_quotes(pair)));
    delivery.envelope.query.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  }

  const Result<profiles::Contents> contents = contents_of(delivery, profile->get());
  if (!contents) {
    fmt::print(stderr, "{}\n", printable(contents.error().message));
    return kRowsRejected;
  }
  const auto rulebook = std::make_shared<const Rulebook>(site->settings);
  int status = kDone;
  std::vector<Event> events;
  Punches punches{.now = std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now())};
  for (std::size_t index = 0; index < contents->entries.size(); ++index) {
    const profiles::Contents::Entry& entry = contents->entries[index];
    if (is_left_to_lines(entry, site->settings)) continue;
    Result<Event> event = event_of_entry(entry, *rulebook, true);
    if (event && event->doubtful_time) event = refuse(check_times(*event, kNever, {}).error());
    if (!event) {
      fmt::print(stderr, "event {}: {}\n", index, printable(event.error().message));
      status = kRowsRejected;
      continue;
    }
    if (needs_direction(entry, *event, site->settings)) punches.undirected.push_back(events.size());
    events.push_back(*std::move(event));
  }
  if (contents->unknown) {
    fmt::print(stderr, "{}\n", printable(contents->unknown->problem.message));
    status = kRowsRejected;
  } else if (contents->entries.empty()) {
    fmt::print(stderr, "It holds no events, and would be acknowledged.\n");
  }

  punches.events = events;
  const std::vector<std::size_t> repeats = alternate(punches, {}, rulebook).repeats;
  std::string lines;
  for (std::size_t place = 0; place < events.size(); ++place) {
    if (std::ranges::binary_search(repeats, place)) continue;
    json::object fields = to_json(events[place], rulebook->timezone());
    if (events[place].stamped) fields.erase("timestamp");
    lines += to_text(fields) + '\n';
  }
  return answer(lines, status);
}

int run_profile_list(const ProfileOptions& options) {
  return answer(fmt::format("{}\n", fmt::join(profiles::Catalogue(options.folder).names(), "\n")), kDone);
}

int run_profile_show(const ProfileOptions& options) {
  const Result<std::string> text = profiles::Catalogue(options.folder).text_of(options.name);
  return text ? answer(*text, kDone) : fail(text.error().message);
}

}  // namespace headcount
