#pragma once

#include <functional>
#include <string>
#include <vector>

#include "counting/problem.hpp"
#include "counting/settings.hpp"
#include "formats/files/layout.hpp"
#include "formats/files/log.hpp"
#include "formats/files/log_options.hpp"

namespace headcount::files {

/// Gives the bytes of the file with this name.
using FileLoader = std::function<Result<std::string>(const std::string& name)>;

/// What a user needs in order to try a refused file again.
struct Advice {
  Question answers;  ///< Each has all the flags to add.
  std::vector<std::string> sheets;
  std::vector<std::string> headings;  ///< Of the likeliest header of the longest sheet.
};

/// Reads files as one log. A bad row is rejected and costs no other. If a file cannot be read without
/// guessing, the refusal names the file and the cause, and fills in `advice` unless that is null. Its
/// `sheets` are filled in either way.
Result<Log> read_log(const std::vector<std::string>& names, const FileLoader& load, const LogOptions& options,
                     const SiteSettings& settings, Instant now, const std::vector<Layout>& layouts,
                     Advice* advice = nullptr);

}  // namespace headcount::files
