// acknowledger URL COUNT reads and acknowledges so many messages as a source would, and does nothing with
// them. It prints the seconds from its first message to its last.

#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <span>
#include <string>

#include "ingest/sources/consumer.hpp"

int main(int argc, char** argv) try {
  using namespace headcount::sources;
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 3) throw std::invalid_argument("usage: acknowledger URL COUNT");
  std::signal(SIGPIPE, SIG_IGN);
  const headcount::Result<Address> address = Address::of(arguments[1]);
  if (!address) throw std::invalid_argument(address.error().message);
  const std::unique_ptr<Consumer> consumer = consume(*address, "acknowledger");

  std::optional<std::chrono::steady_clock::time_point> began;
  for (std::int64_t left = std::stoll(arguments[2]); left > 0;) {
    const std::vector<Message> messages = consumer->read();
    if (messages.empty()) continue;
    if (!began) began = std::chrono::steady_clock::now();
    consumer->acknowledge();
    left -= std::ssize(messages);
  }
  const auto now = std::chrono::steady_clock::now();
  fmt::print("{}\n", std::chrono::duration<double>(now - began.value_or(now)).count());
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
