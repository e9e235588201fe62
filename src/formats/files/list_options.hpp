#pragma once

#include <string>
#include <vector>

namespace headcount {

/// How to read a roster or a timetable.
struct ListOptions {
  std::string encoding = "UTF-8";
  std::string date_order;        ///< "ymd", "dmy" or "mdy"; empty to let the file's own dates decide.
  std::vector<std::string> map;  ///< Each FIELD=COLUMN.
  std::string group;             ///< The group of the rows that name none.
  bool replace = false;          ///< The file is to replace the whole list.
};

}  // namespace headcount
