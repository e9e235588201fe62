#include "cli/reading_flags.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <fstream>

#include "cli/exit_status.hpp"
#include "formats/files/tables.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

std::string shell_word(std::string_view word) {
  const auto is_safe = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-=./:,+@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_safe)) return std::string(word);
  return "'" + absl::StrReplaceAll(printable(word), {{"'", R"('\'')"}}) + "'";
}

std::string command_with(const std::vector<std::string>& typed, const std::vector<files::Flag>& flags) {
  std::string line;
  for (std::size_t at = 0; at < typed.size(); ++at) {
    // A key is not repeated where others may read it.
    const bool is_key = at > 0 && typed[at - 1] == "--key";
    line += ' ' + (is_key ? "KEY" : typed[at].starts_with("--key=") ? "--key=KEY" : shell_word(typed[at]));
  }
  for (const auto& [name, value] : flags)
    line += " --" + name + (value.empty() ? "" : (value.starts_with('-') ? "=" : " ") + shell_word(value));
  return line;
}

void print_advice(const files::Question& answers, const std::vector<std::string>& typed) {
  for (const auto& [when, flags] : answers)
    fmt::print(stderr, "\n{}:\n {}\n", when.empty() ? "This reads it" : "If " + when,
               command_with(typed, flags));
}

/// A layout that is named by its file comes first, under that name.
Result<std::vector<files::Layout>> layouts_for(const ReadingFlags& flags) {
  Result<std::vector<files::Layout>> layouts = files::load_layouts(flags.layouts_folder);
  const std::string& path = flags.options.layout;
  if (!layouts || !path.ends_with(".toml")) return layouts;
  return files::load_file(path)
      .map_error([&](const Problem& problem) {
        return Problem{problem.code, printable(path) + ": " + problem.message};
      })
      .and_then([&](std::string text) { return files::Layout::of(path, std::move(text)); })
      .map([](files::Layout layout) { return std::vector{std::move(layout)}; });
}

Result<void> save_layout(const ReadingFlags& flags, const files::Log& log) {
  const std::filesystem::path path = flags.save_layout;
  if (path.extension() != ".toml") return refuse("bad_flag", "--save-layout needs a file that ends in .toml");
  if (!log.layout.empty())
    return refuse(
        "bad_flag",
        fmt::format(
            "the layout {0} reads this file; copy it with `headcount layouts {0}`, or add --layout none",
            log.layout));
  if (std::error_code none; std::filesystem::exists(path, none))
    return refuse("bad_flag",
                  fmt::format("{} exists already, and was left as it is", printable(flags.save_layout)));
  files::LogOptions kept = flags.options;
  // The next file is of another day.
  std::erase_if(kept.mapping.set, [](const std::string& flag) { return flag.starts_with("date="); });
  std::ofstream file(path);
  if (file << files::layout_text(log.headings, kept) << std::flush) return {};
  return refuse("bad_flag", fmt::format("cannot write {}: {}", printable(flags.save_layout),
                                        std::generic_category().message(errno)));
}

}  // namespace

Instant machine_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::optional<files::Log> read_files(const ReadingFlags& flags, const SiteSettings& settings) {
  files::Advice advice;
  Result<files::Log> log = layouts_for(flags).and_then([&](const std::vector<files::Layout>& layouts) {
    return files::read_log(flags.paths, files::load_file, flags.options, settings, machine_time(), layouts,
                           &advice);
  });
  const Result<void> done = !log                        ? refuse(log.error())
                            : flags.save_layout.empty() ? Result<void>{}
                                                        : save_layout(flags, *log);
  if (done) return *std::move(log);
  fail(done.error().message);
  print_advice(advice.answers, flags.command);
  return std::nullopt;
}

int run_layouts(const std::string& name, const std::string& folder) {
  const Result<std::vector<files::Layout>> layouts = files::load_layouts(folder);
  if (!layouts) return fail(layouts.error().message);
  std::string list;
  for (const files::Layout& layout : *layouts) {
    if (layout.name == name) return answer(layout.text, kDone);
    list += fmt::format("{:<16}{}\n", printable(layout.name) + ' ', printable(layout.title));
  }
  return name.empty()
             ? answer(list, kDone)
             : fail(fmt::format("there is no layout {}; `headcount layouts` lists them", in_quotes(name)));
}

void print_rejected(files::Log& log) {
  log.put_rejected_in_order();
  for (const auto& [place, message, code] : log.rejected) {
    fmt::print(stderr, "{}: {}\n", log.name_of(place), printable(message));
  }
}

void print_notes(const files::Log& log) {
  for (const std::string& note : log.notes) fmt::print(stderr, "{}\n", note);
}

std::string counted(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

}  // namespace headcount
