#pragma once

#include <absl/container/inlined_vector.h>

#include <deque>

#include "counting/observer.hpp"
#include "counting/stays.hpp"

namespace headcount {

/// The stays and open visits of a replay's people, by number. In a large site nearly everyone has one plain
/// stay in a zone at the top, or none, and then takes 40 bytes. The others are kept whole beside the table.
class PersonTable {
 public:
  using Stays = absl::InlinedVector<Move, 2>;
  using Visits = absl::InlinedVector<OpenVisit, 3>;  ///< By zone.
  struct Person {
    Stays stays;
    Visits visits;
    Instant seen;  ///< Their latest event. It means nothing while they are outside.
  };

  std::size_t size() const { return rows_.size(); }
  /// Adds a person who is outside.
  void add() { rows_.emplace_back(); }

  /// The reference is valid until `edit` is called for another person.
  Person& edit(PersonIndex person);
  Stays stays_of(PersonIndex person) const;
  Visits visits_of(PersonIndex person) const;
  Instant seen_at(PersonIndex person) const;
  /// Where the person stands in the replay's list of those inside.
  std::uint32_t& place_inside(PersonIndex person) { return rows_[person].place_inside; }
  void prefetch_for(PersonIndex person) const { prefetch(rows_[person]); }

 private:
  enum class Form : std::uint8_t { outside, plain, whole };
  struct Row {
    Instant time, deadline;          ///< Of the stay.
    Instant site_since, zone_since;  ///< Of the two visits.
    std::uint32_t place_inside = 0;
    std::uint32_t number : 30 = 0;  ///< The stay's zone, or for Form::whole the place in `whole_`.
    Form form : 2 = Form::outside;
  };

  /// Null if the person's row has all of them.
  const Person* unpacked(PersonIndex person) const;
  void pack_edited();

  // Vectors would hold everyone twice while they grow.
  std::deque<Row> rows_;
  std::deque<Person> whole_;
  std::optional<PersonIndex> edited_index_;
  Person edited_;
};

}  // namespace headcount
