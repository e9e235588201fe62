#include "formats/event_json.hpp"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <absl/strings/numbers.h>
#include <algorithm>
#include <limits>

#include "counting/limits.hpp"
#include "counting/overloaded.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

Result<std::vector<std::string>> read_present(const json::value& value) {
  if (value.is_array() && value.get_array().size() > kMaxRollCall) {
    return refuse("too_long", fmt::format("present lists more than {} people", kMaxRollCall));
  }
  std::vector<std::string> present;
  const auto add = [&](const json::value& id) {
    return store(present.emplace_back(), read_id(id, "an id in present"));
  };
  return read_items(value, "present", add).map([&] { return std::move(present); });
}

/// Senders fill unused text fields with "".
Result<std::string> read_optional_id(const json::value& value, std::string_view field) {
  return value.is_string() ? read_name(value, field) : read_id(value, field);
}

Result<void> read_timestamp(EventFields& to, const json::value& value, const TimeZone& zone) {
  to.local_time = value.is_string() && !has_offset(value.get_string());
  to.timestamp = value.is_number() ? from_early_unix_time(value.to_number<double>()) : std::nullopt;
  to.doubtful_time = to.timestamp.has_value();
  if (value.is_null() || to.timestamp) return {};
  return store(to.timestamp, read_time(value, zone, "timestamp"));
}

std::string* id_named(EventFields& fields, std::string_view key) {
  if (key == "zone_id") return &fields.zone_id;
  if (key == "person_id") return &fields.person_id;
  if (key == "device_id") return &fields.device_id;
  if (key == "event_id") return &fields.event_id;
  if (key == "card_id") return &fields.card_id;
  return key == "session_id" ? &fields.session_id : nullptr;
}

Result<void> make_pass(Pass& pass, EventFields& fields) {
  if (!fields.person_id.empty() && !fields.card_id.empty()) {
    return refuse("mixed_kinds", "a pass gives person_id or card_id, not both");
  }
  if (!fields.direction) return refuse("missing_field", "a pass needs direction: \"in\" or \"out\"");
  if ((fields.expires_at || fields.ttl) && fields.direction == Direction::out) {
    return refuse("bad_value", fmt::format(R"({} belongs on an "in", not on an "out")",
                                           fields.ttl ? "ttl" : "expires_at"));
  }
  if (fields.expires_at && fields.ttl) return refuse("bad_value", "a pass gives expires_at or ttl, not both");
  pass.by_card = fields.person_id.empty();
  pass.id = std::move(pass.by_card ? fields.card_id : fields.person_id);
  pass.direction = *fields.direction;
  pass.session_id = std::move(fields.session_id);
  pass.expires_at = fields.expires_at;
  if (!fields.ttl) return {};
  pass.has_ttl = fields.ttl != kForever;
  pass.expires_at = pass.has_ttl ? fields.timestamp.value_or(Instant{}) + *fields.ttl : kNever;
  return {};
}

Result<void> find_kind(Event& event, EventFields& fields) {
  const bool pass = !fields.person_id.empty() || !fields.card_id.empty();
  const bool crossings = fields.in || fields.out;
  const bool totals = fields.in_total || fields.out_total;
  const auto kinds = std::ranges::count(
      std::array{pass, crossings, totals, fields.present.has_value(), fields.count.has_value()}, true);
  if (kinds != 1) {
    return refuse(kinds == 0 ? "missing_field" : "mixed_kinds",
                  "an event gives exactly one of: person_id or card_id; present; in and out; in_total and "
                  "out_total; count");
  }
  if (pass) return make_pass(std::get<Pass>(event.what), fields);
  if (fields.direction || fields.expires_at || fields.ttl || !fields.session_id.empty()) {
    return refuse("mixed_kinds",
                  "direction, session_id, expires_at and ttl go only with person_id or card_id");
  }
  if (crossings) {
    event.what = Crossings{fields.in.value_or(0), fields.out.value_or(0)};
  } else if (totals) {
    if (fields.device_id.empty()) return refuse("missing_field", "in_total and out_total need a device_id");
    event.what = Totals{fields.in_total, fields.out_total};
  } else if (fields.count) {
    event.what = Count{*fields.count};
  } else {
    std::vector<std::string>& present = *fields.present;
    std::ranges::sort(present);
    present.erase(std::unique(present.begin(), present.end()), present.end());
    event.what = RollCall{std::move(present)};
  }
  return {};
}

}  // namespace

Result<void> make_event(Event& event, EventFields& fields, const SiteSettings& settings) {
  bool server_clock = false;
  if (const DeviceSettings* found = settings.device(fields.device_id)) {
    const DeviceSettings& device = *found;
    const bool pass = !fields.person_id.empty() || !fields.card_id.empty();
    if (!device.zone_id.empty()) fields.zone_id = device.zone_id;
    if (device.reversed && fields.direction) fields.direction = opposite(*fields.direction);
    if (device.direction && pass) fields.direction = device.direction;
    server_clock = device.server_clock;
  }
  if (fields.zone_id.empty()) return refuse("missing_field", "an event needs a zone_id");
  if (auto kind = find_kind(event, fields); !kind) return refuse(std::move(kind.error()));
  event.zone_id = std::move(fields.zone_id);
  event.stamped = !fields.timestamp;
  event.timestamp = fields.timestamp.value_or(Instant{});
  event.time_zone = fields.local_time ? 1 : 0;
  event.doubtful_time = fields.doubtful_time;
  if (server_clock) use_server_time(event);
  event.seq = fields.seq;
  event.event_id = std::move(fields.event_id);
  event.device_id = std::move(fields.device_id);
  event.trace_id = fields.trace_id;
  return {};
}

Result<Event> event_of(EventFields fields, const SiteSettings& settings) {
  Event event;
  return make_event(event, fields, settings).map([&] { return std::move(event); });
}

Result<void> read_event_field(EventFields& to, std::string_view key, const json::value& value,
                              const TimeZone& zone) {
  using Whole = std::numeric_limits<std::int64_t>;
  const auto read = [&](auto& target, auto reader, auto... bounds) {
    target = {};
    return value.is_null() ? Result<void>{} : store(target, reader(value, key, bounds...));
  };
  const auto time = [&](const json::value& text, std::string_view field) {
    return read_time(text, zone, field);
  };
  if (key == "zone_id") return read(to.zone_id, read_id);
  if (key == "person_id") return read(to.person_id, read_id);
  if (key == "direction") return read(to.direction, read_direction);
  if (key == "timestamp") return read_timestamp(to, value, zone);
  if (key == "device_id") return read(to.device_id, read_optional_id);
  if (key == "event_id") return read(to.event_id, read_optional_id);
  if (key == "trace_id") return read(to.trace_id, read_optional_id);
  if (key == "session_id") return read(to.session_id, read_optional_id);
  if (key == "card_id") return read(to.card_id, read_id);
  if (key == "expires_at") return read(to.expires_at, time);
  if (key == "ttl") return read(to.ttl, read_ttl);
  if (key == "seq") return read(to.seq, read_whole, Whole::min(), Whole::max());
  if (key == "in") return read(to.in, read_whole, 0, kMaxHeads);
  if (key == "out") return read(to.out, read_whole, 0, kMaxHeads);
  if (key == "count") return read(to.count, read_whole, 0, kMaxHeads);
  if (key == "in_total") return read(to.in_total, read_whole, 0, kMaxTotal);
  if (key == "out_total") return read(to.out_total, read_whole, 0, kMaxTotal);
  if (key == "present")
    return read(to.present, [](const json::value& ids, auto) { return read_present(ids); });
  return unknown_field(
      key,
      "zone_id, person_id, card_id, direction, session_id, expires_at, ttl, present, in, out, "
      "in_total, out_total, count, timestamp, seq, event_id, device_id and trace_id");
}

bool read_event_text(EventFields& to, std::string_view key, std::string_view text, const TimeZone& zone) {
  if (key == "timestamp") {
    to.local_time = !has_offset(text);
    to.doubtful_time = false;
    return store(to.timestamp, parse_time(text, zone, key)).has_value();
  }
  if (key == "direction" && (text == "in" || text == "out")) {
    to.direction = text == "in" ? Direction::in : Direction::out;
    return true;
  }
  std::string* id = id_named(to, key);
  if (!id || text.empty() || !is_plain_id(text))
    return read_event_field(to, key, json::value(text), zone).has_value();
  *id = text;
  return true;
}

Result<EventFields> read_event_fields(const json::value& value, const TimeZone& zone) {
  if (!value.is_object()) return refuse("not_an_object", "an event must be a JSON object");
  Result<EventFields> fields;
  for (const auto& member : value.get_object()) {
    if (auto read = read_event_field(*fields, member.key(), member.value(), zone); !read) {
      return refuse(std::move(read.error()));
    }
  }
  return fields;
}

json::object to_json(const Event& event, const TimeZone& zone) {
  json::object out;
  const auto id = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) out[key] = value;
  };
  out["timestamp"] = format_time(event.timestamp, zone);
  out["zone_id"] = event.zone_id;
  std::visit(Overloaded{
                 [&](const Pass& pass) {
                   out[pass.by_card ? "card_id" : "person_id"] = pass.id;
                   out["direction"] = name_of(pass.direction);
                   id("session_id", pass.session_id);
                   if (pass.expires_at == kNever) {
                     out["ttl"] = "forever";
                   } else if (pass.expires_at) {
                     out["expires_at"] = format_time(*pass.expires_at, zone);
                   }
                 },
                 [&](const RollCall& call) {
                   out["present"] = json::array(call.present.begin(), call.present.end());
                 },
                 [&](const Crossings& crossings) {
                   out["in"] = crossings.in;
                   out["out"] = crossings.out;
                 },
                 [&](const Totals& totals) {
                   if (totals.in) out["in_total"] = *totals.in;
                   if (totals.out) out["out_total"] = *totals.out;
                 },
                 [&](const Count& count) { out["count"] = count.count; },
             },
             event.what);
  if (event.seq != 0) out["seq"] = event.seq;
  id("event_id", event.event_id);
  id("device_id", event.device_id);
  id("trace_id", event.trace_id.view());
  return out;
}

json::object to_json_as_sent(const Event& event, const Rulebook& rulebook) {
  json::object out = to_json(event, rulebook.timezone());
  if (event.time_zone != 0) out["timestamp"] = format_local_time(event.timestamp, rulebook.timezone());
  const DeviceSettings* device = rulebook.settings().device(event.device_id);
  if (const auto* pass = std::get_if<Pass>(&event.what); pass && device && device->reversed)
    out["direction"] = name_of(opposite(pass->direction));
  return out;
}

Result<Duration> read_ttl(const json::value& value, std::string_view field) {
  if (read_choice<int>(value, field, std::array<std::string_view, 1>{"forever"})) return kForever;
  const json::string* text = value.if_string();
  double seconds = value.is_number() ? value.to_number<double>() : 0;
  if (text && !absl::SimpleAtod({text->data(), text->size()}, &seconds)) {
    const Result<Duration> length = read_duration(value, field);
    if (!length) return refuse("bad_value", length.error().message);
    seconds = std::chrono::duration<double>(*length).count();
  }
  if (seconds >= 1e-6 && std::chrono::duration<double>(seconds) <= kMaxStay)
    return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
  return refuse(
      "bad_value",
      fmt::format(R"({} must be a duration such as "90s" or a number of seconds, above 0 and up to {} days)",
                  field, kMaxStay.count()));
}

Result<Direction> read_direction(const json::value& value, std::string_view field) {
  if (const auto* text = value.if_string()) {
    if (absl::EqualsIgnoreCase({text->data(), text->size()}, "in")) return Direction::in;
    if (absl::EqualsIgnoreCase({text->data(), text->size()}, "out")) return Direction::out;
  }
  return refuse("bad_value", fmt::format("{} must be \"in\" or \"out\"", field));
}

std::string_view name_of(Direction direction) { return direction == Direction::in ? "in" : "out"; }

}  // namespace headcount
