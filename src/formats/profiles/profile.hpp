#pragma once

// A profile makes events of what a device sends. docs/sending.md describes its TOML, and builtin/ has
// examples.
//
// A payload is cut into documents. Each `[[read]]` walks to its records with `each`, and knows those that
// pass `needs`, `only` and `when`. It leaves out those that fail `where` or `unless`, and makes an event of
// each of the rest by `map`, `set`, `split`, `in`, `out` and `default`. But for the last these mean what the
// reading flags of files do, with a Path in place of a column.
//
// Nothing is passed over unless a read knows it: a document that no read knows comes back as
// Contents::unknown.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/files/columns.hpp"
#include "formats/profiles/documents.hpp"
#include "formats/profiles/path.hpp"

namespace headcount::profiles {

/// What came with a payload. Paths know these as $topic, $topic.1, $query.NAME and so on.
struct Envelope {
  std::string topic;
  std::vector<std::pair<std::string, std::string>> query;

  bool operator==(const Envelope&) const = default;
};

inline constexpr std::string_view kUnknownPayload = "unknown_payload";

/// What the records of a `[[read]]` are. Those up to `online` are the values of the key `kind`.
enum class Kind : std::uint8_t {
  event,
  area,      ///< A count of an area, whose people the same device may also count at a line.
  state,     ///< An event that says how things are, so that a retained message may bring it.
  view,      ///< A count of a camera, or of a part of what a camera sees.
  ignored,   ///< Known, and of no use.
  camera,    ///< The device is a whole camera, and not a part of another's view.
  offline,   ///< The device has stopped, and so have the views under its id.
  online,    ///< The device runs again.
  status,    ///< The device is alive.
  sender,    ///< Only names the device, which is alive if another read knows the document.
  rejected,  ///< Known, but not counted, for a reason that the user must hear.
};

/// What a payload says.
struct Contents {
  struct Entry {
    Result<json::value> event;  ///< The event in the form for POST events, but perhaps with no zone.
    std::string device_id;      ///< Set even if there is no event.
    Kind kind = Kind::event;    ///< Or `area`, `state` or `view`.
    bool undirected = false;    ///< A pass that says neither in nor out. Its event has "in" for now.
    /// When the interval of the crossings began, if the device may also have sent totals for it. Else null.
    json::value interval_start;
    // The next two are set only for an area, and describe the area's document.
    bool beside_lines = false;
    bool beside_areas = false;
  };
  struct Notice {
    Kind kind = Kind::camera;  ///< Or `offline`, or `online`.
    std::string device_id;

    bool operator==(const Notice&) const = default;
  };
  /// The part of a payload that the profile does not know.
  struct Unknown {
    Problem problem;
    std::string payload;  ///< A payload of its own, which holds nothing that made an entry.
  };

  std::vector<Entry> entries;
  std::vector<std::string> alive;  ///< The ids of devices that only reported being alive.
  std::vector<Notice> notices;
  std::optional<Unknown> unknown;
};

/// A profile is immutable, so any thread may use it.
class Profile {
 public:
  /// A refusal names the key that is wrong.
  static Result<Profile> of(std::string_view toml);

  /// Refuses a payload that is not of its format, has more than `most` records, or makes records out of
  /// all proportion to its size.
  Result<Contents> read(std::string_view payload, const Envelope& envelope, std::size_t most) const;

 private:
  friend class ProfileBuilder;
  friend class DocumentReader;

  /// One column of the row that a record becomes.
  struct Column {
    std::string name;
    std::optional<Path> path;  ///< Unset if the column comes from the envelope.
  };

  /// Case-folded values, by column.
  using Conditions = std::vector<std::pair<std::size_t, std::vector<std::string>>>;

  struct Read {
    Kind kind = Kind::event;
    std::optional<Path> each, needs;
    std::vector<std::string> only;
    std::vector<Column> columns;
    files::Mapping mapping;  ///< Refers to the columns by number.
    Conditions when, unless;
    files::PerField<std::string> defaults;
    std::vector<std::string> alternate;  ///< The case-folded directions that mean neither in nor out.
    std::optional<std::size_t> interval_start;
    std::string reason;  ///< For Kind::rejected.

    bool makes_events() const { return kind <= Kind::view; }
  };

  Syntax syntax_;
  std::vector<Read> reads_;  ///< Those that reject come last.
};

/// The number of event fields, which are the only fields that a profile can give.
inline constexpr std::size_t kEventFields = static_cast<std::size_t>(files::Field::trace_id) + 1;

}  // namespace headcount::profiles
