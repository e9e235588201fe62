#pragma once

#include "cli/list_upload.hpp"

namespace headcount {

/// `headcount roster`. Returns the exit status.
int run_roster(const ListUpload& options);

}  // namespace headcount
