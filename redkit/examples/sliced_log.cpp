// An audit log that is kept for a day, and read by range.

#include <iostream>

#include <redkit/sliced_log.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_sliced_log REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::SlicedLog audit(redis, "audit", {.length = 1h, .keep = 24h});
  const redkit::Time start = redis.now();

  audit.append("door opened");
  audit.append("door closed");
  if (!audit.append_at(start - 48h, "alarm tested")) std::cout << "too old to keep\n";

  audit.read(start, start + 1min, [](const redkit::SlicedLog::Record& record) {
    std::cout << record.payload << '\n';
    return true;
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
