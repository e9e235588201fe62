// One program for all targets. `--target=NAME` chooses one; the other arguments are libFuzzer's.

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <span>

#include "targets.hpp"

namespace {

using Target = void (*)(std::string_view);

Target chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  using namespace headcount::fuzz;
  const std::map<std::string_view, Target> targets{
      {"durations", try_durations}, {"events", try_events},         {"formulas", try_formulas},
      {"gzip", try_gzip},           {"layouts", try_layouts},       {"mappings", try_mappings},
      {"profiles", try_profiles},   {"settings", try_settings},     {"tables", try_tables},
      {"times", try_times},         {"timetables", try_timetables}, {"workbooks", try_workbooks}};
  for (const std::string_view argument : std::span(*arguments, *count)) {
    for (const auto& [name, target] : targets) {
      if (argument == fmt::format("--target={}", name)) chosen = target;
    }
  }
  if (chosen) return 0;
  fmt::print(stderr, "give --target=NAME, with the name of a folder in tests/fuzz/seeds\n");
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
