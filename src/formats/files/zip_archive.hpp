#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"

struct zip;

namespace headcount::files {

/// Unpacks the files of a zip, up to a limit on their total size. The bytes must outlive the archive.
class ZipArchive {
 public:
  /// Returns the next piece of a file, or an empty piece at its end.
  using Next = std::function<Result<std::string_view>()>;

  ZipArchive(std::string_view bytes, std::size_t most_unpacked);

  /// Returns false if the zip is cut short or damaged. No other method may then be called.
  bool is_open() const { return zip_ != nullptr; }
  std::size_t most_unpacked() const { return most_unpacked_; }
  std::vector<std::string> paths() const;

  /// Lets `reader` read one file. Refuses with the code "zip_too_large" past the limit, and with "bad_zip" if
  /// the file is missing or damaged.
  Result<void> read(const std::string& path, const std::function<Result<void>(const Next&)>& reader);

 private:
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::size_t most_unpacked_;
  std::size_t unpacked_ = 0;
};

}  // namespace headcount::files
