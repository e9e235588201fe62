#pragma once

// Which columns of a log say who a row is about.

#include <map>
#include <optional>
#include <set>
#include <string>

#include "formats/files/header.hpp"

namespace headcount::files {

/// Improves on the column that its heading alone gave for person_id, and lists the section's stand-ins. An
/// e-mail address or a card is surer than a name, and a first name goes with its surname.
void choose_person_columns(Section& section, const Synonyms& names);

/// Says who each row of a section is about. For one thread.
class Persons {
 public:
  struct Who {
    std::string_view id;  ///< Empty for nobody. Valid until the next call.
    bool by_card = false;
  };

  explicit Persons(const Section& section);

  /// Returns the row's person, or else its card.
  Who own(const Values& values);
  /// For a row that has neither. If other rows give its name one id, it is that person. Otherwise it is the
  /// name.
  Who stand_in(const Row& row);

 private:
  /// A stand-in's place in the section's list, or one of these, and its text.
  using Name = std::pair<int, std::string>;
  static constexpr int kPerson = -2, kCard = -1;

  std::vector<Name> stand_ins_of(const Row& row);
  /// Returns the address in lower case if the section spells it in several ways, or nothing if it is masked.
  std::string tidy_address(std::string_view address);
  void index_rows();

  const Section& section_;
  bool tidies_addresses_;
  std::string text_;
  /// By each address in lower case, its one spelling. It is empty if there are several.
  std::map<std::string, std::string_view> spellings_;
  bool indexed_ = false;
  std::set<std::string, std::less<>> own_ids_;
  /// The surer name that each goes with, or nothing if there are several.
  std::map<Name, std::optional<Name>> surer_;
};

}  // namespace headcount::files
