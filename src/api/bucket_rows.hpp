#pragma once

#include <string>
#include <vector>

#include "counting/figures.hpp"
#include "counting/rulebook.hpp"
#include "formats/json.hpp"

namespace headcount {

/// The figures, with their subject's name.
json::object bucket_row(const Bucket& bucket, const Rulebook& rulebook);

/// The fields of such a row for a subject of this kind, in order.
std::vector<std::string> bucket_columns(const Subject& subject, const Rulebook& rulebook);

}  // namespace headcount
