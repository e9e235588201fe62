#include "formats/files/zip_archive.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <utility>

#include "formats/ids.hpp"

namespace headcount::files {

ZipArchive::ZipArchive(std::string_view bytes, std::size_t most_unpacked)
    : zip_(nullptr, zip_discard), most_unpacked_(most_unpacked) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!zip_) zip_source_free(source);
}

std::vector<std::string> ZipArchive::paths() const {
  std::vector<std::string> paths;
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
    if (const char* path = zip_get_name(zip_.get(), index, 0)) paths.emplace_back(path);
  }
  return paths;
}

Result<void> ZipArchive::read(const std::string& path,
                              const std::function<Result<void>(const Next&)>& reader) {
  constexpr std::size_t kPieceBytes = std::size_t{256} << 10;
  zip_stat_t entry;
  if (zip_stat(zip_.get(), path.c_str(), 0, &entry) != 0)
    return refuse("bad_zip", "it has no " + in_quotes(path));
  if (entry.size > most_unpacked_ - unpacked_)
    return refuse("zip_too_large", fmt::format("it unpacks to more than {} MiB", most_unpacked_ >> 20));
  unpacked_ += entry.size;
  // Other methods, which no spreadsheet uses, let the file choose how much memory they take.
  if (entry.comp_method != ZIP_CM_DEFLATE && entry.comp_method != ZIP_CM_STORE)
    return refuse("bad_zip", in_quotes(path) + " is packed in an unusual way");
  if (entry.encryption_method != ZIP_EM_NONE) return refuse("bad_zip", in_quotes(path) + " has a password");
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(zip_.get(), entry.index, 0),
                                                                zip_fclose);
  std::string piece(std::min<std::size_t>(entry.size + 1, kPieceBytes), '\0');
  std::size_t left = entry.size;
  return reader([&]() -> Result<std::string_view> {
    const zip_int64_t size = file ? zip_fread(file.get(), piece.data(), piece.size()) : -1;
    if (size < 0 || std::cmp_greater(size, left)) return refuse("bad_zip", in_quotes(path) + " is damaged");
    left -= size;
    return std::string_view(piece.data(), size);
  });
}

}  // namespace headcount::files
