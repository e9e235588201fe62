#pragma once

// Turns a refusal into whole sets of flags that work, so that the next try is the last.

#include <span>

#include "formats/files/file_reader.hpp"

namespace headcount::files {

/// Returns each way to answer `question` and all the questions that follow from it, or the first dozen. Each
/// has been tried on the file's first rows, and its `when` joins the conditions of its answers.
Question complete_answers(const Question& question, const LoadedFile& file, const LogOptions& options,
                          std::span<const Layout> layouts, LogContext context);

}  // namespace headcount::files
