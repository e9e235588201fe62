// A worker sends mail, and a job that keeps failing becomes a dead letter.

#include <iostream>
#include <stdexcept>
#include <stop_token>

#include <redkit/list_queue.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_list_queue REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::ListQueue mail(redis, "mail", {.max_deliveries = 2, .retry_delay = 0ms});
  mail.push("not an address");
  mail.push("ann@example.com");

  std::stop_source stop;
  const auto send = [&](const redkit::Job& job) {
    std::cout << "delivery " << job.deliveries << " of " << job.payload << '\n';
    if (job.payload.find('@') == std::string::npos) throw std::runtime_error("it has no @");
    stop.request_stop();  // A service would do this when it shuts down.
  };
  mail.work(send, stop.get_token());

  for (const redkit::DeadLetter& letter : mail.dead_letters(10)) {
    std::cout << "gave up on " << letter.job.payload << ": " << letter.cause << '\n';
    mail.discard(letter);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
