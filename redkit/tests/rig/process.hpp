#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace redkit::test {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

/// Polls until the condition holds; false if it never does. An exception counts as not yet.
bool eventually(const std::function<bool()>& condition, std::chrono::seconds patience = 30s);

/// Runs `work` on so many threads at once, each with its number.
void in_parallel(int threads, const std::function<void(int)>& work);

/// A socket that listens on a free loopback port.
std::pair<int, std::uint16_t> listen_on_loopback();
std::uint16_t free_port();

class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// A child that is killed when this goes, or when the thread that started it dies.
class Process {
 public:
  explicit Process(const Words& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill(); }

  bool is_running();
  void signal(int number) const;
  void kill();
  /// Its exit status, or 128 and the signal.
  int wait();
  /// Standard output and error so far.
  std::string output() const;

 private:
  ScratchFolder folder_;
  pid_t id_ = 0;
  int status_ = 0;
};

/// Throws unless the command succeeds.
std::string output_of(const Words& command);

}  // namespace redkit::test
