#pragma once

#include <functional>

#include "counting/problem.hpp"
#include "counting/settings.hpp"
#include "formats/files/header.hpp"
#include "formats/files/log_options.hpp"

namespace headcount::files {

/// What is known of a log beside its columns.
struct LogKind {
  bool anonymous = false;
  bool alternate = false;
  /// The rows are a time clock's punches. Those without a direction alternate.
  bool punches = false;
};

/// What settling a section's columns goes by. Everything must outlive the sections.
struct LogRules {
  LogKind kind;
  const Mapping& mapping;
  Vocabulary vocabulary;
  const SiteSettings& settings;
};

/// Works out a refusal's question, which takes too long to do for each row that is tried as a header.
using LazyQuestion = std::function<Question()>;

/// A HeaderFinder::Settle for logs: decides whether the rows are passes, visits or a sensor's numbers, and
/// refuses where that is in doubt. `question` is then set.
Result<void> settle_log_columns(Section& section, const LogRules& rules, LazyQuestion& question);

/// Finds where the rows of a log start. If flags give the time's column by number, they start at the first
/// row with a time in it, and no header is needed.
Result<Section> first_log_section(const Table& table, const Mapping& mapping, const HeaderFinder& finder);

/// Whether a row of a log has a time where one is expected, even a bad one.
bool has_time_digits(const Values& values);

}  // namespace headcount::files
