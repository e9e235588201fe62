// Many read the price list, and one at a time replaces it.

#include <iostream>

#include <redkit/read_write_lock.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_read_write_lock REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::ReadWriteLock prices(redis, "prices");
  {
    const auto one = prices.acquire_read(5s);
    const auto other = prices.acquire_read(5s);
    if (one && other) std::cout << "two read together\n";
    if (!prices.acquire_write(0s).has_value()) std::cout << "the writer must wait\n";
  }
  if (const auto hold = prices.acquire_write(5s)) std::cout << "the writer is alone\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
