#include "checks.hpp"

#include <fmt/format.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "formats/event_json.hpp"
#include "formats/files/log_rows.hpp"
#include "formats/files/roster_file.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/roster_json.hpp"

namespace headcount::fuzz {
namespace {

constexpr Instant kNow{std::chrono::sys_days{std::chrono::year{2030} / 1 / 1}};

const TimeZone& site_zone() {
  static const TimeZone zone = Calendar(site()).zone();
  return zone;
}

void check_message(std::string_view message) {
  require(!message.empty() && is_utf8(message), "a message is UTF-8, so that a reply can hold it", message);
}

void check_note(std::string_view note) { require(printable(note) == note, "a note is safe to print", note); }

void check_table(const files::Table& table) {
  require(table.size() > 0, "no table is empty");
  for (std::size_t index = 0; index < table.size(); ++index) {
    const files::Row row = table[index];
    if (row.size() == 0) check_message(table.fault_of(row));
    require(row.size() == 0 || row.filled() > 0, "no row is blank");
    for (std::size_t column = 0; column < row.filled(); ++column) {
      const std::string_view cell = row[column];
      if (!cell.empty())
        require(files::trimmed(cell) == cell && is_utf8(cell), "a cell is trimmed UTF-8", cell);
    }
  }
}

}  // namespace

void require(bool holds, std::string_view promise, std::string_view detail) {
  if (holds) return;
  fmt::print(stderr, "Broken promise: {}\n{}\n", promise, printable(detail));
  std::abort();
}

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<std::int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

void check_refusal(const Problem& problem) {
  require(!problem.code.empty(), "a refusal has a code", problem.message);
  check_message(problem.message);
}

std::string_view take_part(std::string_view& input) {
  const std::string_view part = input.substr(0, input.find('\f'));
  input.remove_prefix(std::min(part.size() + 1, input.size()));
  return part;
}

std::span<const TimeZone> awkward_zones() {
  static const std::array zones{TimeZone{}, TimeZone::named("Australia/Lord_Howe").value(),
                                TimeZone::named("Pacific/Apia").value(),
                                TimeZone::named("Africa/Monrovia").value()};
  return zones;
}

const SiteSettings& site() {
  static const SiteSettings settings{.timezone = "Europe/Berlin",
                                     .devices = {{"back", {.zone_id = "gym", .reversed = true}},
                                                 {"gate", {.direction = Direction::in}},
                                                 {"slow", {.server_clock = true}}}};
  return settings;
}

void check_event(const Event& event) {
  const std::string text = to_text(to_json(event, site_zone()));
  static const SiteSettings uncorrected;
  Result<Event> again =
      parse_json(text)
          .and_then([](const json::value& value) { return read_event_fields(value, TimeZone{}); })
          .and_then([](EventFields fields) { return event_of(std::move(fields), uncorrected); });
  require(again.has_value(), "an event's JSON can be read", text);
  // JSON does not say whose clock gave the time, or how it was written.
  again->stamped = event.stamped;
  again->device_time = event.device_time;
  again->time_zone = event.time_zone;
  again->doubtful_time = event.doubtful_time;
  require(*again == event, "an event reads back as itself", text);
}

void check_log(std::string_view bytes, const files::LogOptions& options,
               const std::vector<files::Layout>* layouts) {
  static const std::vector<files::Layout> built_in = files::load_layouts("").value();
  files::Advice advice;
  Result<files::Log> log = files::read_log(
      {"log"}, [&](const std::string&) { return std::string(bytes); }, options, site(), kNow,
      layouts ? *layouts : built_in, &advice);
  for (const files::Answer& answer : advice.answers) check_note(answer.when + '.');
  if (!accepted(log)) return;
  require(log->skipped + log->rejected.size() <= log->rows, "every row is counted once");
  std::ranges::for_each(log->notes, check_note);
  for (const files::Rejection& row : log->rejected) {
    require(row.place.source < log->sources.size(), "a rejected row has a source", row.message);
    check_message(row.message);
  }
  Instant last = kMinTime;
  log->events.for_each([&](const Event& event, files::Place /*place*/, bool /*alone*/) {
    require(std::exchange(last, event.timestamp) <= event.timestamp, "events come oldest first");
    const Result<void> timely = check_times(event, kNow, files::kMaxFileLead);
    require(timely.has_value(), "an event has passed check_times", timely ? "" : timely.error().message);
    check_event(event);
    return true;
  });
}

void check_roster(std::string_view bytes, const std::vector<std::string>& map) {
  const Result<std::vector<ListedMember>> members = read_roster_file(bytes, {.map = map}, site_zone());
  if (!accepted(members)) return;
  require(std::ranges::is_sorted(*members, {}, &Member::person_id), "members come in the order of their ids");
  for (const ListedMember& listed : *members) {
    const Member member = listed.as_record();
    const std::string text = to_text(to_json(member, site_zone(), kNow));
    const Result<ListedMember> again =
        parse_json(text).and_then([](const json::value& value) { return read_member(value, {}, "member"); });
    require(again && again->as_record() == member, "a member reads back as the same", text);
  }
}

void check_file(std::string_view bytes) {
  const auto tables =
      files::read_tables(bytes, "UTF-8", [](std::string_view cell) { return cell == "Time"; });
  if (!accepted(tables)) return;
  std::ranges::for_each(*tables, check_table);
  check_log(bytes, {});
  check_roster(bytes, {});
}

}  // namespace headcount::fuzz
