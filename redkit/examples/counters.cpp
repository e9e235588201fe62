// Ticket numbers, logins by the minute, and a busy total.

#include <iostream>

#include <redkit/counter.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_counters REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::Counter tickets(redis, "tickets");
  tickets.set(100);
  std::cout << "ticket " << tickets.add() << '\n';

  const redkit::WindowedCounter logins(redis, "logins", {.length = 1min, .keep = 2h});
  const redkit::Time now = redis.now();
  const std::int64_t logins_before = logins.sum(now - 1h, now + 1min);
  logins.add_at(now - 10min, 4);
  logins.add_at(now, 1);
  std::cout << logins.sum(now - 1h, now + 1min) - logins_before << " more logins in the last hour\n";

  const redkit::ShardedCounter requests(redis, "requests", 8);
  const std::int64_t requests_before = requests.get();
  for (int request = 0; request < 100; ++request) requests.add();
  std::cout << requests.get() - requests_before << " more requests\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
