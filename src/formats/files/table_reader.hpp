#pragma once

#include <memory>
#include <span>

#include "formats/files/layout.hpp"
#include "formats/files/log.hpp"
#include "formats/files/log_rows.hpp"

namespace headcount::files {

/// A log while its files are being read.
struct LogDraft {
  Log log;
  EventQueue visits, punches;  ///< These become passes only in the light of the same person's other rows.
  bool punch_zones_are_guessed = false;
  Lookalikes zones, people;

  void note(const std::string& source, std::string_view text);
};

/// What all tables of one reading have in common.
struct LogContext {
  const SiteSettings& settings;
  Instant now;
  std::size_t most_rows = SIZE_MAX;  ///< Of each section.
};

/// Reads one table in one way. Everything passed by reference must outlive it.
class TableReader {
 public:
  /// `form` may be null. The user's flags overrule its own.
  static Result<std::unique_ptr<TableReader>> make(const LogOptions& options, const Layout::Read* form,
                                                   bool punches, const LogContext& context);

  /// Finds the sections to read. Refuses with "no_header" if the table is no log.
  Result<std::vector<Section>> find_sections(const Table& table);
  /// Adds the sections' rows to the draft.
  Result<void> read(std::span<const Section> sections, const std::string& source, LogDraft& draft);
  /// Returns the flags that may help with the last refusal.
  Question question() const { return question_ ? question_() : Question{}; }

  TableReader(Mapping mapping, LogKind kind, std::optional<DateOrder> order, const Layout::Read* form,
              const LogContext& context);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

 private:
  /// Returns the section that follows, if a header with other columns starts one.
  Result<std::optional<Section>> read_section(const Section& section, LogDraft& draft);
  std::optional<Section> new_header(const Section& section, std::size_t index) const;
  void reject(Place place, const Problem& problem, LogDraft& draft);
  void add_notes(const Section& section, const LogRows& rows, LogDraft& draft) const;
  Result<void> judge(const Section& first);

  const Mapping mapping_;
  const std::optional<DateOrder> order_;
  const Layout::Read* form_;
  const LogContext& context_;
  const std::vector<Synonyms> vocabulary_;
  const LogRules rules_;
  LazyQuestion question_;
  const HeaderFinder finder_;
  const HeaderFinder later_finder_;  ///< It asks no question, so that several threads can use it.
  Table made_header_{Table::Format::sheet};

  std::vector<Row> titles_;
  struct {
    std::size_t understood = 0, unclear = 0;
    std::string first_code, first_cause;
  } outcome_;  ///< Of the rows read so far.
};

/// Refuses flags that are malformed, or that do not go together.
Result<Mapping> checked_mapping(const LogOptions& options);

}  // namespace headcount::files
