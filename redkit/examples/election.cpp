// Of two schedulers one leads, and the other takes over when it shuts down.

#include <atomic>
#include <iostream>
#include <stdexcept>
#include <thread>

#include <redkit/election.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_election REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  std::atomic<int> terms = 0;
  const auto schedule = [&](const redkit::Term& term) {
    ++terms;
    while (!term.over.stop_requested()) std::this_thread::sleep_for(10ms);  // The leader's work goes here.
  };
  const auto await_term = [&](int number) {
    for (const auto deadline = std::chrono::steady_clock::now() + 20s; terms < number;) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("nobody was elected");
      std::this_thread::sleep_for(10ms);
    }
  };

  std::optional<redkit::Election> east =
      redkit::Election(redis, "scheduler", {.candidate = "east", .lead = schedule});
  await_term(1);
  const redkit::Election west(redis, "scheduler", {.candidate = "west", .lead = schedule});
  std::cout << "leader: " << west.leader().value_or("nobody") << '\n';

  east.reset();
  await_term(2);
  std::cout << "leader: " << west.leader().value_or("nobody") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
