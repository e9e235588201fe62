#include "formats/files/table_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/files/limits.hpp"
#include "formats/files/questions.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

constexpr int kMaxHeadersInTable = 100;

Result<void> check_flags(const LogOptions& options, const Mapping& mapping) {
  const auto gives = [&](Field field) { return mapping.gives(field); };
  const auto clash = [](std::string_view message) { return refuse("bad_flag", std::string(message)); };
  if (options.anonymous &&
      (options.alternate || gives(Field::person_id) || gives(Field::card_id) || gives(Field::start))) {
    return clash(
        "--anonymous is for rows with no person, so it goes with no --alternate, person_id, card_id or "
        "start");
  }
  if (options.alternate && (gives(Field::direction) || gives(Field::start))) {
    return clash("--alternate is for rows with no direction, so it goes with no direction or start");
  }
  if (gives(Field::start) && (gives(Field::timestamp) || gives(Field::direction))) {
    return clash("a visit has a start and an end, so give --map no timestamp or direction beside them");
  }
  if (gives(Field::start) &&
      std::ranges::any_of(std::array{Field::in, Field::out, Field::count, Field::in_total, Field::out_total},
                          gives))
    return clash("a visit has no sensor's numbers, so give either start or those");
  if (gives(Field::people) && !options.anonymous) return clash("the field people needs --anonymous");
  return {};
}

/// Returns the user's flags, with those of the layout that they leave room for.
LogOptions with_layout(LogOptions options, const Mapping& given, const LogOptions& layout) {
  const auto is_free = [&](const MappingFlags& flags) {
    const Mapping wanted = Mapping::of(flags, log_vocabulary()).value();
    return std::ranges::none_of(log_vocabulary(), [&](const Synonyms& one) {
      return wanted.gives(one.field) && given.gives(one.field);
    });
  };
  for (const auto list :
       {&MappingFlags::map, &MappingFlags::set, &MappingFlags::split, &MappingFlags::where}) {
    for (const std::string& flag : layout.mapping.*list) {
      MappingFlags alone;
      (alone.*list).push_back(flag);
      if (is_free(alone)) (options.mapping.*list).push_back(flag);
    }
  }
  if (options.mapping.in.empty() && options.mapping.out.empty()) {
    options.mapping.in = layout.mapping.in;
    options.mapping.out = layout.mapping.out;
  }
  options.anonymous |= layout.anonymous;
  options.alternate |= layout.alternate && !given.gives(Field::direction);
  if (options.date_order.empty()) options.date_order = layout.date_order;
  return options;
}

/// A value that no row has is likely mistyped.
std::vector<std::string> notes_on_filters(const Section& section, const Mapping& mapping) {
  std::vector<std::string> notes;
  for (std::size_t at = 0; at < mapping.filters.size(); ++at) {
    const std::size_t column = section.columns.filter_column(at);
    for (const std::string& value : mapping.filters[at].values) {
      std::size_t index = section.first_row;
      while (index < section.end() && folded((*section.table)[index][column]) != value) ++index;
      const std::vector<std::string_view> cells = section.sample(column);
      if (index < section.end() || value.empty() || cells.empty()) continue;
      notes.push_back(fmt::format("no row has the {} of --where; {} has values such as {}", in_quotes(value),
                                  column_name(section, column), in_quotes(cells.front())));
    }
  }
  return notes;
}

/// Names the columns beside a visit's that may hold its breaks.
std::string unread_clocks(const Section& section) {
  std::vector<std::string> names;
  for (std::size_t column = 0; column < section.width(); ++column) {
    const bool is_break = holds_any(name_key(section.columns.header()[column]),
                                    "break lunch pause almoco almuerzo comida comer intervalo descanso 午");
    if (is_break && !section.columns.reads(column) && !section.sample(column).empty())
      names.push_back(column_name(section, column));
  }
  return fmt::to_string(fmt::join(names, " and "));
}

Question ask_for_order(std::string_view message) {
  constexpr std::array<std::pair<const char*, const char*>, 3> kOrders{
      {{"dmy", "the day comes first"}, {"mdy", "the month comes first"}, {"ymd", "the year comes first"}}};
  Question question;
  for (const auto& [order, when] : kOrders) {
    if (message.find(fmt::format("--date-order {}", order)) != std::string_view::npos &&
        message.find("different orders") == std::string_view::npos)
      question.push_back({when, {{"date-order", order}}});
  }
  return question;
}

}  // namespace

void LogDraft::note(const std::string& source, std::string_view text) {
  std::string line = fmt::format("{}: {}", source, text);
  if (std::ranges::count(log.notes, line) == 0) log.notes.push_back(std::move(line));
}

Result<Mapping> checked_mapping(const LogOptions& options) {
  Result<Mapping> mapping = Mapping::of(options.mapping, log_vocabulary());
  if (!mapping) return mapping;
  return check_flags(options, *mapping)
      .and_then([&] { return parse_date_order(options.date_order); })
      .map([&](const auto&) { return *std::move(mapping); });
}

Result<std::unique_ptr<TableReader>> TableReader::make(const LogOptions& options, const Layout::Read* form,
                                                       bool punches, const LogContext& context) {
  Result<Mapping> mapping = checked_mapping(options);
  const LogOptions all = mapping && form ? with_layout(options, *mapping, form->flags) : options;
  if (mapping && form) mapping = checked_mapping(all);
  if (!mapping) return refuse(mapping.error());
  punches = (punches || (form && form->punches)) && !all.alternate && !all.anonymous &&
            !mapping->gives(Field::direction) && !mapping->gives(Field::start);
  return std::make_unique<TableReader>(*std::move(mapping), LogKind{all.anonymous, all.alternate, punches},
                                       parse_date_order(all.date_order).value(), form, context);
}

TableReader::TableReader(Mapping mapping, LogKind kind, std::optional<DateOrder> order,
                         const Layout::Read* form, const LogContext& context)
    : mapping_(std::move(mapping)),
      order_(order),
      form_(form),
      context_(context),
      vocabulary_(form ? form->vocabulary() : Layout::Read{}.vocabulary()),
      rules_{kind, mapping_, vocabulary_, context.settings},
      finder_(mapping_, vocabulary_,
              [this](Section& section) { return settle_log_columns(section, rules_, question_); }),
      later_finder_(mapping_, vocabulary_, [this](Section& section) {
        LazyQuestion unasked;
        return settle_log_columns(section, rules_, unasked);
      }) {}

Result<std::vector<Section>> TableReader::find_sections(const Table& table) {
  const auto alone = [](Section section) { return std::vector{std::move(section)}; };
  if (form_ && !form_->columns.empty()) {
    const std::size_t first = form_->first_row_of(table);
    for (const auto& column : form_->columns) made_header_.add_cell(column.first);
    for (std::size_t more = form_->columns.size(); more <= table[first].size(); ++more)
      made_header_.add_cell({});
    made_header_.end_row(0);
    return finder_.section_at(table, made_header_[0], first).map(alone);
  }
  if (!form_ || form_->headings.empty()) return first_log_section(table, mapping_, finder_).map(alone);

  std::vector<Section> sections;
  for (std::size_t index = 0; index < table.size() && sections.size() < kMaxHeadersInTable; ++index) {
    if (!form_->is_header(table[index])) continue;
    // The title of the next section stands alone on its row.
    std::size_t end = form_->sections ? index + 1 : table.size();
    while (end < table.size() && table[end].filled() != 1) ++end;
    if (auto found = store(sections.emplace_back(), finder_.section_at(table, table[index], index + 1, end));
        !found)
      return refuse(found.error());
    index = end;
  }
  if (sections.empty()) return refuse("no_header", "no row has the layout's headings");
  return sections;
}

Result<void> TableReader::read(std::span<const Section> sections, const std::string& source,
                               LogDraft& draft) {
  const Table& table = *sections.front().table;
  draft.log.sources.push_back(source);
  draft.log.item_lines.push_back(table.item_lines());
  if (draft.log.sources.size() == 1) draft.log.headings = sections.front().headings();
  for (std::size_t index = 0; index < std::min(sections.front().first_row, kMaxRowsAboveHeader + 1); ++index)
    titles_.push_back(table[index]);
  int headers = 0;
  for (const Section& first : sections) {
    for (std::optional<Section> section = first; section;) {
      if (++headers > kMaxHeadersInTable)
        return refuse("too_large", fmt::format("its columns change more than {} times", kMaxHeadersInTable));
      titles_.push_back(section->columns.header());
      if (auto read = store(section, read_section(*section, draft)); !read) {
        question_ = [message = read.error().message] { return ask_for_order(message); };
        return read;
      }
    }
  }
  return judge(sections.front());
}

/// When no row makes sense, it is the reading that is wrong.
Result<void> TableReader::judge(const Section& first) {
  question_ = nullptr;
  if (outcome_.first_code == "bad_direction") {
    question_ = [this, first] { return ask_for_direction(first, mapping_, rules_.kind.anonymous); };
  } else if (outcome_.first_code == "no_date") {
    question_ = [first] { return ask_for_date(first); };
  }
  if (outcome_.understood > 0 || outcome_.unclear < (question_ ? 1 : 2)) return {};
  return refuse("unreadable",
                fmt::format("no row can be read{}; {}", question_ ? "" : ", so the columns may need --map",
                            outcome_.first_cause));
}

Result<std::optional<Section>> TableReader::read_section(const Section& section, LogDraft& draft) {
  const auto section_at = [&](std::size_t index) { return new_header(section, index); };
  Result<LogRows> rows = read_rows({section, static_cast<std::uint32_t>(draft.log.sources.size() - 1),
                                    rules_.kind, context_.now, titles_, RowEvents(section, rules_, order_),
                                    RefusedRows(section, form_ ? form_->leave_out : std::vector<LeaveOut>{}),
                                    context_.most_rows, section_at});
  if (!rows) return refuse(rows.error());
  draft.log.rows += rows->counted + rows->skipped;
  draft.log.skipped += rows->skipped;
  outcome_.understood += rows->events.size();
  for (const auto& [place, problem] : rows->rejected) reject(place, problem, draft);
  draft.zones.add(rows->zones);
  draft.people.add(rows->people);
  add_notes(section, *rows, draft);
  rows->events.put_oldest_first();
  const Columns& columns = section.columns;
  const bool punches = !columns.has(Field::start) && (rules_.kind.alternate || rules_.kind.punches);
  draft.punch_zones_are_guessed |=
      punches && columns.has(Field::zone_id) && !columns.given(Field::zone_id) &&
      columns.header()[columns.column_of(Field::zone_id)] != name_of(Field::zone_id);
  (columns.has(Field::start) ? draft.visits
   : punches                 ? draft.punches
                             : draft.log.events)
      .append(std::move(rows->events));
  return std::move(rows->next);
}

void TableReader::reject(Place place, const Problem& problem, LogDraft& draft) {
  ++draft.log.rows;
  draft.log.rejected.push_back(
      {place, problem.message, problem.code == "no_date" ? "bad_time" : problem.code});
  if (problem.code == "ahead_of_clock" || problem.code == "server_clock") {
    ++outcome_.understood;
  } else if (++outcome_.unclear == 1) {
    outcome_.first_code = problem.code;
    outcome_.first_cause =
        fmt::format("{}: {}", row_name(place.line, draft.log.item_lines.back()), problem.message);
  }
}

/// Exports that were pasted together may differ in their columns.
std::optional<Section> TableReader::new_header(const Section& section, std::size_t index) const {
  const Row row = (*section.table)[index];
  const bool by_number = section.columns.width() > 0 && Columns::of(mapping_, Row{}).has_value();
  if (section.table->format() == Table::Format::json || by_number ||
      row.same_cells(section.columns.header()) || later_finder_.names_in(row) < 2) {
    return std::nullopt;
  }
  Result<Section> next = later_finder_.section_at(*section.table, row, index + 1, section.end_row);
  return next ? std::optional(*std::move(next)) : std::nullopt;
}

void TableReader::add_notes(const Section& section, const LogRows& rows, LogDraft& draft) const {
  const auto note = [&](const std::string& text) { draft.note(draft.log.sources.back(), text); };
  const auto rows_of = [](std::size_t count) {
    return fmt::format("{} row{}", count, count == 1 ? "" : "s");
  };
  if (const std::string found = section.describe(vocabulary_); !found.empty()) note("read " + found);
  if (rows.used_main_zone) {
    note(
        fmt::format("no column names a zone, so the zone is \"{}\"; --map zone_id=COLUMN or --set "
                    "zone_id=NAME changes that",
                    kMainZone));
  }
  if (rules_.kind.punches && !section.columns.has(Field::direction) && !section.columns.has(Field::start))
    note(
        "the punches hardly tell in from out, so each person's are taken as in and out in turn; --set "
        "direction=in changes that");
  if (rows.overnight_visits > 0) {
    note(
        fmt::format("visits that end at an earlier time of day than they start are taken to end on the next "
                    "day ({} of them)",
                    rows.overnight_visits));
  }
  if (rows.refused > 0) {
    note(fmt::format(
        "left out {} in which nobody got in, such as one with {}; a --where for that column decides instead",
        rows_of(rows.refused), rows.first_refusal));
  }
  if (form_ && !form_->note.empty()) note(printable(form_->note));
  for (const std::string& unmatched : notes_on_filters(section, mapping_)) note(unmatched);
  if (!form_ && section.columns.has(Field::start)) {
    if (const std::string unread = unread_clocks(section); !unread.empty())
      note("the times in " + unread + " are not read");
  }
  if (rows.absent > 0) note(fmt::format("left out {} with neither a start nor an end", rows_of(rows.absent)));
  if (rows.stand_in_rows > 0) {
    std::vector<std::string> names;
    names.reserve(section.stand_ins.size());
    for (const auto& columns : section.stand_ins) names.push_back(column_name(section, columns.front()));
    note(fmt::format("in {} with no id, {} says who it is", rows_of(rows.stand_in_rows),
                     fmt::join(names, " or else ")));
  }
}

}  // namespace headcount::files
