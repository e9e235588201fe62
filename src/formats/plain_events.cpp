#include "formats/plain_events.hpp"

#include <boost/json/basic_parser_impl.hpp>

#include "formats/event_json.hpp"

namespace headcount {
namespace {

/// Hears a JSON parser, and stops it by returning false. Text with an escape in it comes in parts.
class PlainEvents {
 public:
  using Error = boost::system::error_code;
  using Text = json::string_view;

  static constexpr std::size_t max_object_size = SIZE_MAX, max_array_size = SIZE_MAX, max_key_size = SIZE_MAX,
                               max_string_size = SIZE_MAX;

  PlainEvents(const SiteSettings& settings, const TimeZone& zone, std::size_t most,
              std::vector<Event>& events)
      : settings_(settings), zone_(zone), room_(most), events_(events) {}

  bool on_array_begin(Error& error) { return go_on(!fields_ && !std::exchange(in_array_, true), error); }
  bool on_object_begin(Error& error) {
    if (fields_ || room_-- == 0) return go_on(false, error);
    fields_.emplace();
    return true;
  }
  bool on_object_end(std::size_t /*size*/, Error& error) {
    const bool made = fields_ && make_event(events_.emplace_back(), *fields_, settings_);
    fields_.reset();
    return go_on(made, error);
  }

  bool on_key(Text key, std::size_t /*size*/, Error& /*error*/) {
    key_ = key;
    return true;
  }
  bool on_string_part(Text part, std::size_t /*size*/, Error& /*error*/) {
    parts_.append(part);
    return true;
  }
  bool on_string(Text text, std::size_t /*size*/, Error& error) {
    if (!parts_.empty()) return take(json::value(std::exchange(parts_, {}).append(text)), error);
    return go_on(fields_ && read_event_text(*fields_, key_, text, zone_), error);
  }
  bool on_int64(std::int64_t number, Text /*text*/, Error& error) { return take(number, error); }
  bool on_uint64(std::uint64_t number, Text /*text*/, Error& error) { return take(number, error); }
  bool on_double(double number, Text /*text*/, Error& error) { return take(number, error); }
  bool on_null(Error& error) { return take(nullptr, error); }

  static bool on_bool(bool /*flag*/, Error& error) { return go_on(false, error); }
  static bool on_key_part(Text /*part*/, std::size_t /*size*/, Error& error) { return go_on(false, error); }

  static bool on_document_begin(Error& /*error*/) { return true; }
  static bool on_document_end(Error& /*error*/) { return true; }
  static bool on_array_end(std::size_t /*size*/, Error& /*error*/) { return true; }
  static bool on_number_part(Text /*part*/, Error& /*error*/) { return true; }
  static bool on_comment_part(Text /*part*/, Error& /*error*/) { return true; }
  static bool on_comment(Text /*text*/, Error& /*error*/) { return true; }

 private:
  static bool go_on(bool usual, Error& error) {
    if (!usual) error = json::error::syntax;
    return usual;
  }

  bool take(const json::value& value, Error& error) {
    return go_on(fields_ && read_event_field(*fields_, key_, value, zone_), error);
  }

  const SiteSettings& settings_;
  const TimeZone& zone_;
  std::size_t room_;
  std::vector<Event>& events_;
  bool in_array_ = false;
  std::optional<EventFields> fields_;  ///< Of the object that is open.
  std::string key_;  ///< A copy, since the parser may have unescaped it into a buffer that is gone by now.
  std::string parts_;
};

}  // namespace

bool read_plain_events(std::string_view text, const SiteSettings& settings, const TimeZone& zone,
                       std::size_t most, std::vector<Event>& events) {
  const std::size_t before = events.size();
  json::basic_parser<PlainEvents> parser(json::parse_options{}, settings, zone, most, events);
  boost::system::error_code error;
  if (parser.write_some(false, text.data(), text.size(), error) == text.size() && !error) return true;
  events.resize(before);
  return false;
}

}  // namespace headcount
