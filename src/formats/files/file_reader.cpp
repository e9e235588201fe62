#include "formats/files/file_reader.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <map>

#include "formats/files/limits.hpp"
#include "formats/files/wide_sheet.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

enum class Shape : std::uint8_t { rows, days };

/// The rows of a table that may be its header.
class TopRows {
 public:
  explicit TopRows(const Table& table)
      : table_(table), end_(std::min(table.size(), kMaxRowsAboveHeader + 1)) {
    for (std::size_t index = 0; index < end_; ++index) {
      for (std::size_t column = 0; column < std::min(table[index].size(), kMaxNamedColumns); ++column)
        keys_.insert(name_key(table[index][column]));
    }
  }

  bool have_header_of(const Layout::Read& form) const {
    const auto is_somewhere = [&](const std::vector<std::string>& spellings) {
      return std::ranges::any_of(spellings, [&](const std::string& key) { return keys_.contains(key); });
    };
    if (!std::ranges::all_of(form.headings, is_somewhere)) return false;
    for (std::size_t index = 0; index < end_; ++index) {
      if (form.is_header(table_[index])) return true;
    }
    return false;
  }

 private:
  const Table& table_;
  std::size_t end_;
  absl::flat_hash_set<std::string> keys_;
};

class FileReader {
 public:
  FileReader(const LoadedFile& file, const LogOptions& options, const LogContext& context, Question& question)
      : file_(file), options_(options), context_(context), question_(question) {
    for (const Table& table : file.tables) {
      if (options.sheet.empty() || folded(table.sheet()) == folded(options.sheet)) tables_.push_back(&table);
    }
  }

  Result<void> read(std::span<const Layout> layouts, LogDraft& draft) {
    if (tables_.empty())
      return about(file_.name, {"bad_flag", "no sheet with rows has the name that --sheet gives"});
    const Layout* layout = nullptr;
    for (const Layout& each : layouts) {
      if (!plans_.empty() || (!options_.layout.empty() && each.name != options_.layout)) continue;
      plan_by(each);
      if (!plans_.empty()) layout = &each;
    }
    if (!layout && !options_.layout.empty() && options_.layout != "none")
      return about(
          file_.name,
          {"no_header",
           fmt::format(
               "it does not fit the layout {}, as it lacks the headings or titles that the layout asks for",
               in_quotes(options_.layout))});
    if (!layout) plan_by_headings();

    for (const Plan& plan : plans_) {
      if (!plan.sections) return refuse_by(plan, plan.sections.error());
    }
    if (layout) {
      draft.note(file_.name, fmt::format("read as the layout {}{}", printable(layout->name),
                                         layout->title.empty() ? "" : " (" + printable(layout->title) + ")"));
      if (draft.log.sources.empty()) draft.log.layout = layout->name;
    }
    for (const Table* table : tables_) {
      const auto plan = std::ranges::find(plans_, table, &Plan::table);
      if (plan == plans_.end()) {
        draft.note(source_of(*table), layout ? "left out, as the layout reads another sheet"
                                             : "left out, as it lacks the needed columns");
        continue;
      }
      if (plan->unpivoted)
        draft.note(source_of(*table), "its columns repeat, so each punch or pair counts as a row");
      if (auto read = plan->reader->read(*plan->sections, source_of(*table), draft); !read)
        return refuse_by(*plan, read.error());
    }
    return {};
  }

 private:
  /// How one table is to be read, or why it cannot be.
  struct Plan {
    const Table* table;
    std::unique_ptr<Unpivoted> unpivoted;
    std::unique_ptr<TableReader> reader;
    Result<std::vector<Section>> sections;

    bool is_no_log() const { return !sections && sections.error().code == "no_header"; }
  };

  /// Returns nothing if the table does not have that shape.
  std::optional<Plan> plan_for(const Table& table, const Layout::Read* form, Shape shape) const {
    LogOptions options = options_;
    const auto is_date = [](const std::string& flag) {
      return key_of(flag.substr(0, flag.find('='))) == "date";
    };
    const auto date = std::ranges::find_if(options.mapping.set, is_date);
    const DayHints hints{date == options.mapping.set.end() ? "" : date->substr(date->find('=') + 1),
                         parse_date_order(options.date_order).value()};
    const Mapping given = checked_mapping(options).value();
    const bool mapped =
        std::ranges::any_of(std::array{Field::timestamp, Field::start, Field::end, Field::in, Field::out},
                            [&](Field field) { return given.gives(field); });
    Result<std::optional<Unpivoted>> wide = std::nullopt;
    if (shape == Shape::days) wide = unpivot_days(table, hints);
    if (shape == Shape::rows && !form && !mapped) wide = unpivot_pairs(table, hints);
    Plan plan{&table};
    if (!wide) return Plan{.table = &table, .sections = refuse(wide.error())};
    if (!*wide && shape == Shape::days) return std::nullopt;
    if (*wide) {
      plan.unpivoted = std::make_unique<Unpivoted>(**std::move(wide));
      const Row header = plan.unpivoted->table[0];
      for (std::size_t column = 0; column < header.size(); ++column) {
        if (header[column] == "date") std::erase_if(options.mapping.set, is_date);
      }
    }
    plan.sections = store(plan.reader, TableReader::make(options, form,
                                                         plan.unpivoted && plan.unpivoted->punches, context_))
                        .and_then([&] {
                          return plan.reader->find_sections(plan.unpivoted ? plan.unpivoted->table : table);
                        });
    return plan;
  }

  /// Plans the tables that fit the layout's first fitting form.
  void plan_by(const Layout& layout) {
    const auto is_recognised = [&](const Layout::Read& form, const Table& table) {
      const bool has_outline = !form.titles.empty() || !form.columns.empty() || !options_.layout.empty();
      return form.fits_outline(table) &&
             (form.headings.empty() ? has_outline
                                    : tops_.try_emplace(&table, table).first->second.have_header_of(form));
    };
    for (const Layout::Read& form : layout.reads) {
      for (const Table* table : tables_) {
        // One section may lie far below the one that shows the layout.
        const auto shows_layout = [&](const Layout::Read& other) {
          return other.sections && is_recognised(other, *table);
        };
        if (!(form.sections ? std::ranges::any_of(layout.reads, shows_layout) : is_recognised(form, *table)))
          continue;
        std::optional<Plan> plan = plan_for(*table, &form, form.wide ? Shape::days : Shape::rows);
        if (plan && !plan->is_no_log()) plans_.push_back(*std::move(plan));
      }
      if (!plans_.empty()) return;
    }
  }

  void plan_by_headings() {
    std::deque<Plan> plain;
    for (const Table* table : tables_) plain.push_back(plan_for(*table, nullptr, Shape::rows).value());
    const auto take_logs = [&](std::deque<Plan>& found) {
      for (Plan& plan : found) {
        if (!plan.is_no_log()) plans_.push_back(std::move(plan));
      }
    };
    take_logs(plain);
    if (!plans_.empty()) return;
    std::deque<Plan> wide;
    for (const Table* table : tables_) {
      if (std::optional<Plan> plan = plan_for(*table, nullptr, Shape::days)) wide.push_back(*std::move(plan));
    }
    take_logs(wide);
    if (!plans_.empty()) return;
    // The longest sheet is the likeliest to be the log.
    plans_.push_back(std::move(*std::ranges::max_element(
        wide.empty() ? plain : wide, {}, [](const Plan& plan) { return plan.table->size(); })));
  }

  std::string source_of(const Table& table) const {
    return tables_.size() == 1 ? file_.name : fmt::format("{}[{}]", file_.name, printable(table.sheet()));
  }

  tl::unexpected<Problem> refuse_by(const Plan& plan, const Problem& problem) {
    question_ = plan.reader ? plan.reader->question() : Question{};
    if (problem.code == "no_date")
      question_ = {
          {"you put a day of the month in place of YYYY-MM-DD", {{"set", std::string(kDateToFillIn)}}}};
    return about(source_of(*plan.table), problem);
  }

  tl::unexpected<Problem> about(std::string_view source, const Problem& problem) const {
    constexpr std::size_t kMostListed = 20;
    std::vector<std::string> sheets;
    for (const Table& table : std::span(file_.tables).first(std::min(file_.tables.size(), kMostListed)))
      sheets.push_back(in_quotes(table.sheet()));
    const bool lists = sheets.size() > 1 || (tables_.empty() && !file_.tables.front().sheet().empty());
    return refuse(
        problem.code,
        fmt::format("{}: {}{}", source, problem.message,
                    lists ? fmt::format(". The sheets for --sheet are {}", fmt::join(sheets, ", ")) : ""));
  }

  const LoadedFile& file_;
  const LogOptions& options_;
  const LogContext& context_;
  Question& question_;
  std::vector<const Table*> tables_;
  std::map<const Table*, TopRows> tops_;
  std::deque<Plan> plans_;
};

}  // namespace

Result<void> read_file(const LoadedFile& file, const LogOptions& options, std::span<const Layout> layouts,
                       const LogContext& context, LogDraft& draft, Question& question) {
  question.clear();
  return checked_mapping(options).and_then(
      [&](const Mapping&) { return FileReader(file, options, context, question).read(layouts, draft); });
}

}  // namespace headcount::files
