#pragma once

// Looks for columns whose headings say one thing while their cells suggest another.

#include <optional>

#include "counting/settings.hpp"
#include "formats/files/header.hpp"
#include "formats/files/log_options.hpp"

namespace headcount::files {

struct Doubt {
  Problem problem;
  Question question;
};

/// Returns the first reason to stop rather than risk a wrong figure. The section's columns must be settled.
std::optional<Doubt> first_doubt(const Section& section, const SiteSettings& settings);

}  // namespace headcount::files
