#include "formats/files/row_event.hpp"

#include <fmt/format.h>

#include <limits>

#include "counting/limits.hpp"
#include "counting/sessions.hpp"
#include "formats/files/punches.hpp"
#include "formats/files/words.hpp"
#include "formats/files/written_duration.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

tl::unexpected<Problem> empty(Field field) {
  return refuse("missing_field", fmt::format("{} is empty", name_of(field)));
}

Result<std::int64_t> read_number(const Values& values, Field field, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> number = whole_number(values[field]);
  if (number && *number >= least && *number <= most) return *number;
  return refuse("bad_value",
                fmt::format("{} {} must be a whole number from {} to {}, with no mark between thousands",
                            name_of(field), in_quotes(values[field]), least, most));
}

/// Most ids are so, and need no cleaning.
bool is_plain_id(std::string_view text) {
  return text.size() <= kMaxIdBytes &&
         std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '+' && c != '#'; });
}

/// What a sensor or a roll call says.
Result<void> read_readings(const Values& values, EventFields& to) {
  for (const auto& [field, number] :
       {std::pair(Field::in, &to.in), std::pair(Field::out, &to.out), std::pair(Field::count, &to.count),
        std::pair(Field::in_total, &to.in_total), std::pair(Field::out_total, &to.out_total)}) {
    if (values[field].empty()) continue;
    const std::int64_t most = field == Field::in_total || field == Field::out_total ? kMaxTotal : kMaxHeads;
    if (auto read = store(*number, read_number(values, field, 0, most)); !read) return read;
  }
  if (values[Field::present].empty()) return {};
  if (auto read = store(to.present, items_of(values[Field::present], "an id in present")); !read) return read;
  if (to.present->size() <= kMaxRollCall) return {};
  return refuse("too_long", fmt::format("present lists more than {} people", kMaxRollCall));
}

bool has_readings(const EventFields& fields) {
  return fields.in || fields.out || fields.in_total || fields.out_total || fields.count || fields.present;
}

}  // namespace

RowEvents::RowEvents(const Section& section, const LogRules& rules, std::optional<DateOrder> order)
    : columns_(section.columns),
      mapping_(rules.mapping),
      kind_(rules.kind),
      settings_(rules.settings),
      times_(section, order, Calendar(rules.settings).zone()),
      persons_(section),
      unit_(std::chrono::seconds{1}) {
  if (const auto column = columns_.only_column(Field::duration))
    unit_ = unit_in(columns_.header()[*column]).value_or(unit_);
}

Result<void> RowEvents::read_ids(const Row& row, const Values& values, EventFields& to) {
  Persons::Who who = persons_.own(values);
  const bool passes =
      columns_.has(Field::start) || kind_.alternate || kind_.punches || !values[Field::direction].empty();
  if (who.id.empty() && passes) {
    who = persons_.stand_in(row);
    stand_in_rows_ += who.id.empty() ? 0 : 1;
  }
  const auto person =
      who.by_card ? std::pair(Field::card_id, &to.card_id) : std::pair(Field::person_id, &to.person_id);
  for (const auto& [field, id] :
       {person, std::pair(Field::zone_id, &to.zone_id), std::pair(Field::device_id, &to.device_id),
        std::pair(Field::session_id, &to.session_id), std::pair(Field::event_id, &to.event_id),
        std::pair(Field::trace_id, &to.trace_id)}) {
    const std::string_view text = field == person.first ? who.id : values[field];
    if (text.empty()) continue;
    if (is_plain_id(text)) {
      *id = text;
      continue;
    }
    if (auto read = store(*id, id_of_cell(text, name_of(field))); !read) return read;
  }
  return {};
}

Result<void> RowEvents::read_crossings(const Values& values, EventFields& fields) const {
  if (auto read = read_direction(values, fields); !read) return read;
  std::optional<std::int64_t>& people =
      std::exchange(fields.direction, {}) == Direction::in ? fields.in : fields.out;
  if (columns_.has(Field::people)) return store(people, read_number(values, Field::people, 0, kMaxHeads));
  people = 1;
  return {};
}

Result<void> RowEvents::read_times(const Values& values, EventFields& fields) {
  const Field first = columns_.has(Field::start) ? Field::start : Field::timestamp;
  if (auto read = store(fields.timestamp, times_.read(values, first)); !read) return read;
  if (!fields.timestamp) return empty(first);
  fields.local_time = times_.was_local();
  if (first == Field::start) return read_end(values, fields);
  if (const std::string_view ttl = values[Field::ttl]; !ttl.empty()) {
    if (auto read = store(fields.ttl, read_ttl(json::value(ttl), "ttl")); !read) return read;
  }
  return store(fields.expires_at, times_.read(values, Field::expires_at));
}

Result<void> RowEvents::read_end(const Values& values, EventFields& fields) {
  Result<std::optional<Instant>> end = times_.read(values, Field::end);
  if (const std::string_view written = values[Field::duration];
      values[Field::end].empty() && !written.empty()) {
    const std::optional<Duration> length = scan_duration(written, unit_);
    if (!length)
      return refuse("bad_time",
                    fmt::format("duration {} is not like 5400, 1:30:00 or 1 hr 30 min", in_quotes(written)));
    end = *fields.timestamp + *length;
  }
  if (end && *end && **end < *fields.timestamp) {
    end = times_.read(values, Field::end, /*days_later=*/1);
    if (end && **end < *fields.timestamp) {
      return refuse("bad_time", fmt::format("end {} is before start {}", in_quotes(values[Field::end]),
                                            in_quotes(values[Field::start])));
    }
    ++overnight_visits_;
  }
  if (!end) return refuse(end.error());
  if (!*end) return read_open_visit(values, fields);
  fields.expires_at = **end + kMoment;
  if (*fields.expires_at <= *fields.timestamp + kMaxStay) return {};
  return refuse("bad_time", fmt::format("the visit lasts {} days or more", kMaxStay.count()));
}

Result<void> RowEvents::read_open_visit(const Values& values, EventFields& fields) {
  const Result<std::optional<Instant>> seen = times_.read(values, Field::still_open_at);
  if (!seen) return refuse(seen.error());
  // The zone's TTL covers a shorter one.
  if (!*seen || **seen - *fields.timestamp <= settings_.max_stay / 2) return {};
  fields.expires_at = std::min<Instant>(**seen + settings_.max_stay, *fields.timestamp + kMaxStay);
  fields.session_id = open_visit_session(**seen);
  return {};
}

Result<void> RowEvents::read_direction(const Values& values, EventFields& fields) const {
  if (columns_.has(Field::start) || kind_.alternate) {
    fields.direction = Direction::in;
    return {};
  }
  if (const DeviceSettings* device = settings_.device(fields.device_id)) fields.direction = device->direction;
  const std::string_view word = values[Field::direction];
  if (!fields.direction) fields.direction = mapping_.direction_of(word);
  if (kind_.punches) {
    if (fields.direction) fields.seq = kDirectedPunch;
    fields.direction = fields.direction.value_or(Direction::in);
  }
  if (fields.direction) return {};
  if (word.empty()) return empty(Field::direction);
  return refuse("bad_direction",
                fmt::format("direction {} is neither in nor out; say which with --in VALUE and "
                            "--out VALUE, or leave such rows out with --where",
                            in_quotes(word)));
}

Result<Event> RowEvents::event_of_row(const Row& row, const Values& values) {
  EventFields fields;
  Result<void> read = read_times(values, fields).and_then([&] { return read_ids(row, values, fields); });
  if (read && !values[Field::seq].empty()) {
    using Whole = std::numeric_limits<std::int64_t>;
    read = store(fields.seq, read_number(values, Field::seq, Whole::min(), Whole::max()));
  }
  if (!read) return refuse(read.error());

  if (!fields.person_id.empty() || !fields.card_id.empty()) {
    read = read_direction(values, fields);
  } else if (kind_.anonymous && columns_.has(Field::direction)) {
    read = read_crossings(values, fields);
  } else if (read = read_readings(values, fields); read && !has_readings(fields)) {
    if (columns_.has(Field::person_id)) return empty(Field::person_id);
    if (columns_.has(Field::card_id)) return empty(Field::card_id);
    return refuse("missing_field", "the row has no number");
  }
  if (!read) return refuse(read.error());

  const DeviceSettings* device = settings_.device(fields.device_id);
  if (device && device->server_clock) {
    return refuse("server_clock",
                  fmt::format("device {} has clock = \"server\" in the settings, so the times "
                              "that it wrote are not trusted; to trust them add --set device_id=",
                              in_quotes(fields.device_id)));
  }
  if (device && !device->zone_id.empty()) fields.zone_id = device->zone_id;
  if (fields.zone_id.empty()) {
    if (columns_.has(Field::zone_id)) return empty(Field::zone_id);
    fields.zone_id = kMainZone;
    used_main_zone_ = true;
  }
  // The direction of a device would turn both ends of a visit one way.
  if (columns_.has(Field::start)) fields.device_id.clear();
  if (!values.sensor().empty()) {
    const std::string name =
        fields.device_id + (fields.device_id.empty() ? "" : "/") + std::string(values.sensor());
    if (read = store(fields.device_id, clean_id(name, "a sensor's heading")); !read)
      return refuse(read.error());
  }
  return event_of(std::move(fields), settings_);
}

}  // namespace headcount::files
