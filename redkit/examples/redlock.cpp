// A lock that two of three independent servers must grant.

#include <iostream>
#include <vector>

#include <redkit/redlock.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: example_redlock REDIS_URL REDIS_URL REDIS_URL\n";
    return 2;
  }

  std::vector<redkit::Client> servers;
  for (const char* url : {argv[1], argv[2], argv[3]})
    servers.push_back(redkit::Client(url, {.prefix = "example:"}));
  const redkit::Redlock lock(servers, "nightly-backup", {.lease = 10s});

  if (auto hold = lock.acquire(5s)) {
    for (int part = 1; part <= 2 && hold->held(); ++part) std::cout << "copying part " << part << '\n';
    if (!lock.try_acquire().has_value()) std::cout << "busy for a second try\n";
    std::cout << (hold->release() ? "held to the end\n" : "lost on the way\n");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
