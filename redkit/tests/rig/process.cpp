#include "rig/process.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>
#include <sstream>
#include <thread>

namespace redkit::test {

bool eventually(const std::function<bool()>& condition, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    const bool last = std::chrono::steady_clock::now() > deadline;
    try {
      if (condition()) return true;
    } catch (const std::exception&) {
      if (last) throw;
    }
    if (last) return false;
    std::this_thread::sleep_for(5ms);
  }
}

void in_parallel(int threads, const std::function<void(int)>& work) {
  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (int number = 0; number < threads; ++number)
    running.push_back(std::async(std::launch::async, work, number));
  for (std::future<void>& one : running) one.get();
}

std::pair<int, std::uint16_t> listen_on_loopback() {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener, generic, size) != 0 || listen(listener, 128) != 0 ||
      getsockname(listener, generic, &size) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot listen");
  return {listener, ntohs(address.sin_port)};
}

std::uint16_t free_port() {
  const auto [listener, port] = listen_on_loopback();
  close(listener);
  return port;
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "redkit-XXXXXX";
  if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Process::Process(const Words& command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  const int log = open((folder_ / "output").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  id_ = fork();
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execvp(words[0], words.data());
    _exit(127);
  }
  close(log);
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
}

bool Process::is_running() {
  if (id_ > 0 && waitpid(id_, &status_, WNOHANG) == id_) id_ = 0;
  return id_ > 0;
}

void Process::signal(int number) const {
  if (id_ > 0) ::kill(id_, number);
}

void Process::kill() {
  signal(SIGKILL);
  wait();
}

int Process::wait() {
  if (id_ > 0) waitpid(id_, &status_, 0);
  id_ = 0;
  return WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_);
}

std::string Process::output() const {
  std::ostringstream text;
  text << std::ifstream(folder_ / "output").rdbuf();
  return text.str();
}

std::string output_of(const Words& command) {
  Process process(command);
  const int status = process.wait();
  if (status != 0)
    throw std::runtime_error(command[0] + " ended with status " + std::to_string(status) + ": " +
                             process.output());
  return process.output();
}

}  // namespace redkit::test
