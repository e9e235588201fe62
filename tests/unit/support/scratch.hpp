#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace headcount {

/// A folder that lasts as long as this does.
class Scratch {
 public:
  Scratch() {
    if (!mkdtemp(folder_.data())) throw std::system_error(errno, std::generic_category(), folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  std::string file(const std::string& name) const { return folder_ + "/" + name; }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "headcount-test-XXXXXX";
};

}  // namespace headcount
