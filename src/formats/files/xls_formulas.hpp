#pragma once

#include <string>

namespace headcount::files {

/// FreeXL passes over formulas. This turns each formula of an xls workbook into a plain cell with the value
/// that was saved with it, in place. It leaves whatever it cannot follow as it is, for FreeXL to judge.
void replace_xls_formulas(std::string& file);

}  // namespace headcount::files
