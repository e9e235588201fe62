// Billing and shipping each get every order.

#include <iostream>
#include <vector>

#include <redkit/stream_queue.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_stream_queue REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::StreamQueue billing(redis, "orders", {.group = "billing"});
  const redkit::StreamQueue shipping(redis, "orders", {.group = "shipping"});
  shipping.create_group();  // So that trimming waits for it from the start.

  billing.push("order 1");
  billing.push("order 2");

  const auto drain = [](const redkit::StreamQueue& queue, std::string_view verb) {
    const std::vector<redkit::Job> jobs = queue.take(100, 1s);
    for (const redkit::Job& job : jobs) std::cout << verb << ' ' << job.payload << '\n';
    queue.acknowledge_all(jobs);
    std::cout << "trimmed " << queue.trim() << '\n';
  };
  drain(billing, "billed");
  drain(shipping, "shipped");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
