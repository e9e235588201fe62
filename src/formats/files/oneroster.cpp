#include "formats/files/oneroster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/files/time_cells.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"

namespace headcount::files {
namespace {

bool names_a_card(std::string_view name) {
  const auto card = std::ranges::find(roster_vocabulary(), Field::card_id, &Synonyms::field);
  return card->rank_of(name_key(name.substr(name.find_last_of('.', name.size() - 2) + 1))).has_value();
}

class OneRosterReader {
 public:
  OneRosterReader(const OneRosterTables& tables, const Mapping& mapping, std::optional<DateOrder> order,
                  const TimeZone& zone)
      : tables_(tables), mapping_(mapping), order_(order), zone_(zone) {}

  Result<std::vector<ListedMember>> read() && {
    return each_row("users.csv", {"sourcedId"}, &OneRosterReader::add_user)
        .and_then(
            [&] { return each_row("roles.csv", {"userSourcedId", "role"}, &OneRosterReader::add_role); })
        .and_then(
            [&] { return each_row("academicsessions.csv", {"sourcedId"}, &OneRosterReader::add_session); })
        .and_then([&] { return each_row("classes.csv", {"sourcedId"}, &OneRosterReader::add_class); })
        .and_then([&] {
          return each_row("enrollments.csv", {"classSourcedId", "userSourcedId", "role"},
                          &OneRosterReader::add_enrollment);
        })
        .and_then([&] { return students(); });
  }

 private:
  struct Record {
    const OneRosterFile& file;
    const Row& row;
    const Values& values;
    TimeCells& times;

    std::string_view operator[](std::string_view column) const { return file.cell(row, column); }
    bool is_withdrawn() const { return file.is_withdrawn(row); }
  };
  struct User {
    ListedMember member;
    std::uint32_t line = 0;
    bool withdrawn = false, is_student = false, has_role = false;
  };
  struct Course {
    std::string title, code;
    Window held;
    bool withdrawn = false;
  };

  Result<void> each_row(std::string_view name, std::initializer_list<std::string_view> needed,
                        Result<void> (OneRosterReader::*add)(const Record&)) {
    const auto table = tables_.find(name);
    if (table == tables_.end()) return {};
    const bool is_users = name == "users.csv";
    const auto read = [&](OneRosterFile file) {
      Columns& columns = file.section.columns;
      for (const auto& [heading, field] :
           {std::pair{"beginDate", Field::from}, {"startDate", Field::from}, {"endDate", Field::until}}) {
        if (const auto column = file.column(heading); column && !columns.has(field))
          columns.assign(field, *column);
      }
      for (std::size_t column = 0; is_users && column < columns.header().size(); ++column) {
        if (!columns.given(Field::card_id) && names_a_card(columns.header()[column]))
          columns.assign(Field::card_id, column);
      }
      TimeCells times(file.section, order_, zone_);
      return file.section.each_row(
          [&](const Row& row, const Values& values) { return (this->*add)({file, row, values, times}); });
    };
    return OneRosterFile::of(table->second, needed, is_users ? mapping_ : no_mapping_)
        .and_then(read)
        .map_error([&](Problem problem) {
          if (tables_.size() > 1) problem.message = fmt::format("{}: {}", name, problem.message);
          return problem;
        });
  }

  static void note_role(User& user, std::string_view role) {
    user.has_role |= !role.empty();
    user.is_student |= key_of(role) == "student";
  }

  Result<void> add_user(const Record& record) {
    if (record["sourcedId"].empty()) return refuse("missing_field", "sourcedId is empty");
    const auto [entry, is_new] = users_.try_emplace(record["sourcedId"]);
    User& user = entry->second;
    if (!is_new)
      return refuse("bad_roster",
                    fmt::format("the sourcedId {} is also on line {}", in_quotes(entry->first), user.line));
    user.line = record.row.line();
    user.withdrawn = record.is_withdrawn();
    note_role(user, record["role"]);
    if (user.withdrawn) return {};

    const Columns& columns = record.file.section.columns;
    const auto mapped_or = [&](Field field, std::string_view usual) {
      return columns.given(field) ? record.values[field] : usual;
    };
    const std::string_view id = mapped_or(Field::person_id, record["identifier"]);
    const std::string name = fmt::format("{} {}", mapped_or(Field::first_name, record["givenName"]),
                                         mapped_or(Field::last_name, record["familyName"]));
    ListedMember& member = user.member;
    member.columns = {.name = true,
                      .groups = tables_.contains("enrollments.csv") || columns.has(Field::groups),
                      .cards = columns.has(Field::card_id)};
    return store(member.person_id, id_of_cell(id.empty() ? entry->first : id, "the id"))
        .and_then([&] { return store(member.name, clean_id(mapped_or(Field::name, name), "the name")); })
        .and_then([&] { return add_items(record.values[Field::groups], "a group", member.groups); })
        .and_then([&] { return add_cards(record, member); });
  }

  static Result<void> add_items(std::string_view cells, std::string_view field,
                                std::vector<std::string>& items) {
    for (const std::string_view cell : split(cells, "\n")) {
      const Result<std::vector<std::string>> more = items_of(cell, field);
      if (!more) return refuse(more.error());
      items.insert(items.end(), more->begin(), more->end());
    }
    return {};
  }

  Result<void> add_cards(const Record& record, ListedMember& member) {
    std::string cells(record.values[Field::card_id]);
    // The column userIds is a list such as "{LDAP:ada},{card:7001}".
    for (const std::string_view pair : split(record["userIds"], "{},")) {
      const std::size_t colon = pair.find(':');
      if (colon == std::string_view::npos || !names_a_card(pair.substr(0, colon))) continue;
      (cells += '\n') += pair.substr(colon + 1);
      lists_cards_ = true;
    }
    std::vector<std::string> ids;
    return add_items(cells, "card_id", ids).map([&] {
      for (const std::string& id : std::set(ids.begin(), ids.end())) member.cards.push_back({id});
    });
  }

  Result<void> add_role(const Record& record) {
    const auto user = users_.find(record["userSourcedId"]);
    if (user == users_.end()) return {};
    user->second.has_role = true;
    if (!record.is_withdrawn()) note_role(user->second, record["role"]);
    return {};
  }

  /// The specification makes every endDate exclusive, as `until` is.
  static Result<Window> dates_of(const Record& record, Window otherwise) {
    const Result<std::optional<Instant>> from = record.times.read(record.values, Field::from);
    const Result<std::optional<Instant>> until = record.times.read(record.values, Field::until);
    if (!from || !until) return refuse(from ? until.error() : from.error());
    if (until->value_or(kNever) < from->value_or(kMinTime))
      return refuse("bad_value", "endDate lies before the start");
    return Window{from->value_or(otherwise.from), until->value_or(otherwise.to)};
  }

  Result<void> add_session(const Record& record) {
    if (record.is_withdrawn()) return {};
    return store(sessions_[record["sourcedId"]], dates_of(record, {}));
  }

  Result<void> add_class(const Record& record) {
    Course& course = courses_[record["sourcedId"]] = {.withdrawn = record.is_withdrawn()};
    if (course.withdrawn) return {};
    std::optional<Window> held;
    for (const std::string_view id : split(record["termSourcedIds"], ",")) {
      const auto session = sessions_.find(id);
      if (session == sessions_.end()) continue;
      const Window term = session->second;
      held = Window{std::min(held.value_or(term).from, term.from), std::max(held.value_or(term).to, term.to)};
    }
    course.held = held.value_or(Window{});
    course.title = record["title"];
    course.code = record["classCode"];
    ++uses_[course.title];
    if (course.code != course.title) ++uses_[course.code];
    return {};
  }

  /// A group has its class's title, unless another class has that title too.
  std::string group_of(std::string_view id, const Course& course) {
    for (const std::string& name : {course.title, course.code}) {
      if (!name.empty() && uses_[name] == 1) return name;
    }
    return course.title.empty() ? std::string(id) : fmt::format("{} ({})", course.title, id);
  }

  Result<void> add_enrollment(const Record& record) {
    if (record.is_withdrawn()) return {};
    const std::string_view class_id = record["classSourcedId"];
    const auto user = users_.find(record["userSourcedId"]);
    if (user != users_.end()) note_role(user->second, record["role"]);
    if (record["role"].empty()) return refuse("missing_field", "role is empty");
    if (key_of(record["role"]) != "student") return {};
    if (user == users_.end())
      return refuse("bad_roster",
                    fmt::format("the user {} is not in users.csv", in_quotes(record["userSourcedId"])));
    if (tables_.contains("classes.csv") && !courses_.contains(class_id))
      return refuse("bad_roster", fmt::format("the class {} is not in classes.csv", in_quotes(class_id)));
    const Course& course = courses_[class_id];
    if (course.withdrawn || user->second.withdrawn) return {};
    const Result<std::string> group = required_id(group_of(class_id, course), "the class");
    const Result<Window> held = dates_of(record, course.held);
    if (!group || !held) return refuse(group ? held.error() : group.error());
    ListedMember& member = user->second.member;
    if (*held == Window{}) {
      member.groups.push_back(*group);
    } else {
      member.memberships.push_back({*group, *held});
    }
    return {};
  }

  Result<std::vector<ListedMember>> students() {
    std::map<std::string, User*> by_id;
    for (auto& [sourced_id, user] : users_) {
      if (user.withdrawn || (user.has_role && !user.is_student)) continue;
      // The standard requires a name, so such a row is rather a sum or a note.
      if (user.member.name.empty())
        return refuse("missing_field",
                      fmt::format("users.csv: line {} has no givenName or familyName", user.line));
      const auto [other, is_new] = by_id.try_emplace(user.member.person_id, &user);
      if (is_new) continue;
      return refuse("bad_roster",
                    fmt::format("users.csv: lines {} and {} both have the id {}; correct one, or add "
                                "--map person_id=sourcedId",
                                other->second->line, user.line, in_quotes(other->first)));
    }
    std::vector<ListedMember> members;
    members.reserve(by_id.size());
    for (const auto& [id, user] : by_id) {
      ListedMember& member = members.emplace_back(std::move(user->member));
      member.columns.cards |= lists_cards_;
      std::erase_if(member.memberships, [&](const Membership& dated) {
        return std::ranges::count(member.groups, dated.group) > 0;
      });
      tidy_memberships(member.memberships);
    }
    return members;
  }

  const OneRosterTables& tables_;
  const Mapping& mapping_;
  const Mapping no_mapping_;
  std::optional<DateOrder> order_;
  const TimeZone& zone_;
  // These three are keyed by sourcedId.
  std::map<std::string_view, User> users_;
  std::map<std::string_view, Window> sessions_;
  std::map<std::string_view, Course> courses_;
  std::map<std::string, int> uses_;  ///< How many classes have each title or code.
  bool lists_cards_ = false;
};

}  // namespace

Result<std::vector<ListedMember>> read_oneroster(const OneRosterTables& tables, const Mapping& mapping,
                                                 std::optional<DateOrder> order, const TimeZone& zone) {
  return OneRosterReader(tables, mapping, order, zone).read();
}

bool is_oneroster_delta(const OneRosterTables& tables) {
  const auto manifest = tables.find("manifest.csv");
  for (std::size_t index = 0; manifest != tables.end() && index < manifest->second.size(); ++index) {
    const Row row = manifest->second[index];
    const std::string file = key_of(row[0]);
    if ((file == "fileusers" || file == "fileenrollments") && key_of(row[1]) == "delta") return true;
  }
  return false;
}

}  // namespace headcount::files
