// One process at a time sends the invoices.

#include <iostream>
#include <stdexcept>

#include <redkit/lock.hpp>

using namespace std::chrono_literals;

namespace {

struct Ledger {
  void book(int invoice, std::int64_t fence) {
    if (fence < greatest_fence) throw std::runtime_error("a later holder has written");
    greatest_fence = fence;
    std::cout << "booked invoice " << invoice << '\n';
  }

  std::int64_t greatest_fence = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_lock REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::Lock lock(redis, "invoices", {.lease = 10s, .label = "worker-1"});
  Ledger ledger;  // It refuses a fence below the greatest that it has seen.

  if (const auto hold = lock.acquire(5s)) {
    std::cout << "held by " << lock.holder().value().label << '\n';
    for (int invoice = 1; invoice <= 2 && hold->held(); ++invoice) ledger.book(invoice, hold->fence());

    const redkit::Client elsewhere(argv[1], {.prefix = "example:"});
    if (!redkit::Lock(elsewhere, "invoices").try_acquire().has_value()) std::cout << "busy for others\n";
  }
  if (!lock.holder()) std::cout << "free again\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
