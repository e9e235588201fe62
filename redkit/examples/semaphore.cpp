// At most two exports run at a time.

#include <iostream>

#include <redkit/semaphore.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_semaphore REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::Semaphore exports(redis, "exports", 2);

  auto first = exports.acquire(5s);
  const auto second = exports.acquire(5s);
  if (!exports.try_acquire().has_value()) std::cout << "the third must wait\n";
  first.reset();
  std::cout << exports.available() << " free\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
