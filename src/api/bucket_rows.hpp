#pragma once

#include <string>
#include <vector>

#include "counting/figures.hpp"
#include "counting/rulebook.hpp"
#include "formats/json.hpp"

namespace headcount {

/// Returns the bucket's figures, with the name of its subject.
json::object bucket_row(const Bucket& bucket, const Rulebook& rulebook, json::storage_ptr storage = {});

/// Returns the fields of a bucket_row for a subject of this kind, in order.
std::vector<std::string> bucket_columns(const Subject& subject, const Rulebook& rulebook);

}  // namespace headcount
