#include "formats/profiles/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "formats/files/tables.hpp"
#include "formats/ids.hpp"

namespace headcount::profiles {
namespace {

const std::map<std::string, std::string_view>& built_in() {
  static const std::map<std::string, std::string_view> profiles{
#include "builtin_profiles.inc"
  };
  return profiles;
}

}  // namespace

std::vector<std::string> Catalogue::names() const {
  std::set<std::string> names;
  for (const auto& [name, text] : built_in()) names.insert(name);
  std::error_code none;
  for (const auto& file : std::filesystem::directory_iterator(folder_, none)) {
    if (file.path().extension() == ".toml") names.insert(file.path().stem());
  }
  return {names.begin(), names.end()};
}

Result<std::string> Catalogue::text_of(const std::string& name) const {
  // A name comes from a request, and must not lead out of the folder.
  const std::filesystem::path file = std::filesystem::path(folder_) / (name + ".toml");
  std::error_code none;
  if (!folder_.empty() && name.find('/') == std::string::npos && std::filesystem::exists(file, none))
    return files::load_file(file).map_error(
        [](Problem problem) { return Problem{"bad_profile", std::move(problem.message)}; });
  if (const auto found = built_in().find(name); found != built_in().end()) return std::string(found->second);
  return refuse("not_found", fmt::format("there is no profile {}; there are {}", in_quotes(name),
                                         fmt::join(names(), ", ")));
}

Result<SharedProfile> Catalogue::find(const std::string& name) {
  Result<std::string> text = text_of(name);
  if (!text) return refuse(text.error());
  const MutexLock lock(mutex_);
  auto& [parsed_text, profile] = parsed_[name];
  if (!profile || parsed_text != *text) {
    Result<Profile> fresh = Profile::of(*text);
    if (!fresh)
      return refuse("bad_profile", fmt::format("the profile {}: {}", in_quotes(name), fresh.error().message));
    profile = std::make_shared<const Profile>(*std::move(fresh));
    parsed_text = *std::move(text);
  }
  return profile;
}

}  // namespace headcount::profiles
