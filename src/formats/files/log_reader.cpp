#include "formats/files/log_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "formats/files/advice.hpp"
#include "formats/files/punches.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/visits.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

/// Of the flags that choose among a file's rows and figures. With another choice, a second reading of the
/// file tells of other people than the first.
std::uint64_t digest_of_choice(const LogOptions& options) {
  constexpr std::array kChoosing{"timestamp", "start",     "in",    "out",
                                 "in_total",  "out_total", "count", "people"};
  std::set<std::string> choice(options.mapping.where.begin(), options.mapping.where.end());
  for (const std::string& pair : options.mapping.map) {
    if (std::ranges::count(kChoosing, trimmed(std::string_view(pair).substr(0, pair.find('=')))) > 0)
      choice.insert(pair);
  }
  const std::string text = fmt::format("{}\n{}", folded(options.sheet), fmt::join(choice, "\n"));
  return XXH3_64bits(text.data(), text.size());
}

Result<void> check_layout_name(const std::string& name, const std::vector<Layout>& layouts) {
  if (name.empty() || name == "none" || std::ranges::count(layouts, name, &Layout::name) > 0) return {};
  std::string known;
  for (const Layout& layout : layouts) known += printable(layout.name) + ", ";
  return refuse("bad_flag",
                fmt::format("there is no layout {}; there are {}and none", in_quotes(name), known));
}

Log finish(LogDraft draft, const SiteSettings& settings) {
  Log log = std::move(draft.log);
  add_visits(draft.visits, log.events);
  const Punched punched = add_punches(draft.punches, settings, draft.punch_zones_are_guessed, log.events);
  log.repeats = punched.repeats;
  if (punched.nights > 0) {
    log.notes.push_back(fmt::format(
        "punches that would be left over are taken as night shifts ({} of them); `periods` in the "
        "settings says instead when a working day starts",
        punched.nights));
  }
  if (punched.zones_dropped) {
    log.notes.push_back(
        fmt::format("people punch in at one place and out at another, so the zone is \"{}\"; --map "
                    "zone_id=COLUMN changes that",
                    kMainZone));
  }
  for (const std::optional<std::string>& alike :
       {punched.zones_dropped ? std::nullopt : draft.zones.note("zones"), draft.people.note("people")}) {
    if (alike) log.notes.push_back(*alike);
  }
  return log;
}

}  // namespace

Result<Log> read_log(const std::vector<std::string>& names, const FileLoader& load, const LogOptions& options,
                     const SiteSettings& settings, Instant now, const std::vector<Layout>& layouts,
                     Advice* advice) {
  const Result<Mapping> mapping = checked_mapping(options);
  if (!mapping) return refuse(mapping.error());
  if (auto named = check_layout_name(options.layout, layouts); !named) return refuse(named.error());
  const HeaderFinder headings(*mapping, log_vocabulary(), nullptr);
  const LogContext context{settings, now};
  LogDraft draft;
  for (const auto& [zone_id, zone] : settings.zones) draft.zones.add(zone_id);
  for (const std::string& name : names) {
    LoadedFile file{name == "-" ? "standard input" : printable(name)};
    const Result<void> loaded = store(file.tables, load(name).and_then([&](const std::string& bytes) {
      draft.log.rows_digest += XXH3_64bits_withSeed(bytes.data(), bytes.size(), digest_of_choice(options));
      return read_tables(bytes, options.encoding,
                         [&](std::string_view cell) { return headings.knows(cell); });
    }));
    if (!loaded) return refuse(loaded.error().code, fmt::format("{}: {}", file.name, loaded.error().message));
    Question question;
    const Result<void> read = read_file(file, options, layouts, context, draft, question);
    for (const Table& table : file.tables) {
      if (advice && !table.sheet().empty()) advice->sheets.push_back(table.sheet());
    }
    if (read) continue;
    if (advice) {
      advice->answers = complete_answers(question, file, options, layouts, context);
      advice->headings =
          headings.likeliest_headings(*std::ranges::max_element(file.tables, {}, &Table::size));
    }
    return refuse(read.error());
  }
  return finish(std::move(draft), settings);
}

}  // namespace headcount::files
