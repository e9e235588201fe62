// Spares the database the look-ups of ids that it never had.

#include <iostream>
#include <vector>

#include <redkit/bloom_filter.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_bloom_filter REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::BloomFilter known(redis, "users", {.capacity = 10'000, .error_rate = 0.001});
  const auto look_up = [&](std::string_view id) {
    const bool absent = known.check(id) == redkit::BloomFilter::Answer::absent;
    std::cout << id << (absent ? ": no such user\n" : ": ask the database\n");
  };
  std::vector<std::string> database{"user-1", "user-2"};

  known.clear();
  look_up("user-3");  // The filter is not ready, so it denies nothing.

  known.rebuild([&](const redkit::BloomFilter::Add& add) {
    for (const std::string& id : database) add(id);
  });
  look_up("user-3");

  database.emplace_back("user-3");  // Commit first, and then add.
  known.add("user-3");
  look_up("user-3");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
