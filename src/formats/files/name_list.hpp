#pragma once

// A class list that has names and no ids.

#include <map>
#include <string>
#include <vector>

#include "counting/roster.hpp"
#include "formats/files/header.hpp"

namespace headcount::files {

/// Returns a column that no field reads and that may hold ids: its cells have digits and all differ, and they
/// are neither dates nor the numbers of the rows.
std::optional<std::size_t> column_like_ids(const Section& section);

/// Finds the person whom each name of one list stands for. The roster must outlive it.
class NameList {
 public:
  explicit NameList(const Roster& roster);

  /// Returns the id and the name of the member who has this name in any letter case, or else the name as
  /// both. Refuses a name that the list or the roster has twice.
  Result<Member> person_named(const std::string& name, const std::string& place);

 private:
  const Roster& roster_;
  std::map<std::string, std::vector<const Member*>> members_;
  std::map<std::string, std::string> places_;  ///< Where each name of the list stood.
};

}  // namespace headcount::files
