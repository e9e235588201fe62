#pragma once

#include "cli/list_upload.hpp"

namespace headcount {

/// `headcount timetable`. Returns the exit status.
int run_timetable(const ListUpload& options);

}  // namespace headcount
