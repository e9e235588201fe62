// A payment request that arrives three times charges the card once.

#include <iostream>

#include <redkit/idempotency.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_idempotency REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::IdempotencyGuard payments(redis, "payments", {.keep = 1h});

  for (const std::string amount : {"25.00", "25.00", "99.00"}) {
    const auto charge = [&] {
      std::cout << "charging " << amount << '\n';
      return "receipt for " + amount;
    };
    const auto [status, result] = payments.run("request-7", charge, /*fingerprint=*/amount);
    switch (status) {
      using enum redkit::IdempotencyGuard::Status;
      case ran:
      case replayed:
      case unrecorded:
        std::cout << "200 " << result << '\n';
        break;
      case in_progress:
      case abandoned:
        std::cout << "409 the outcome is not known yet\n";
        break;
      case mismatch:
        std::cout << "422 that key belongs to another request\n";
    }
  }
  payments.forget("request-7");  // So that the next run starts afresh.
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
