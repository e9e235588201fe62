#include "rig/deployments.hpp"

#include <algorithm>
#include <array>

namespace redkit::test {
namespace {

std::string shared_url(Deployment deployment) {
  if (deployment == Deployment::single) {
    static const Server server;
    return server.url();
  }
  if (deployment == Deployment::sentinel) {
    static const SentinelGroup group;
    return group.url();
  }
  static const Cluster cluster;
  return cluster.url();
}

std::string new_prefix() {
  static int tests = 0;
  // With the characters of a glob, which a prefix must not act as.
  return "t[" + std::to_string(++tests) + "]*:";
}

}  // namespace

OnEach::OnEach() : url(shared_url(GetParam())), prefix(new_prefix()), redis(another_client()) {}

Client OnEach::another_client(ClientOptions options) const {
  options.prefix = prefix;
  options.timeout = 20s;
  return Client(url, std::move(options));
}

Words OnEach::keys() const {
  Words found;
  for (const Address& primary : redis.primaries()) {
    for (const Reply& key : redis.call(Command("KEYS", "*").on(primary)).array()) {
      if (key.string().starts_with(prefix)) found.push_back(key.string().substr(prefix.size()));
    }
  }
  std::ranges::sort(found);
  return found;
}

Words OnEach::peer(const std::string& role, const Words& arguments) const {
  Words command{REDKIT_TEST_PEER, role, url, prefix};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

int OnEach::sum_of_peers(int count, const std::string& role, const Words& arguments) const {
  std::atomic<int> sum = 0;
  in_parallel(count, [&](int) { sum += std::stoi(output_of(peer(role, arguments))); });
  return sum;
}

void PrintTo(Deployment deployment, std::ostream* out) {
  *out << std::array{"single", "sentinel", "cluster"}.at(static_cast<std::size_t>(deployment));
}

Faulty::Faulty(Duration timeout) : redis(proxy.url(), impatient(timeout)) {
  // So that a fault meets the test's request, and not the connecting.
  redis.with_timeout(20s).call("PING");
}

ClientOptions Faulty::impatient(Duration timeout) {
  return {.timeout = timeout,
          .connect_timeout = 500ms,
          .heartbeat = 200ms,
          .on_warning = [heard = heard_](std::string_view warning) {
            const std::lock_guard lock(heard->mutex);
            heard->warnings.emplace_back(warning);
          }};
}

Words Faulty::warnings() {
  const std::lock_guard lock(heard_->mutex);
  return heard_->warnings;
}

std::string bad_option_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const BadOption& error) {
    return std::string(error.option());
  }
  return "";
}

std::string all_bytes() {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  return bytes;
}

Words numbered(std::string_view stem, int count, int first) {
  Words words;
  for (int number = first; number < first + count; ++number)
    words.push_back(std::string(stem).append(std::to_string(number)));
  return words;
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace redkit::test
