// Different visitors on each of two days, and over both.

#include <iostream>
#include <vector>

#include <redkit/distinct.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_distinct REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::DistinctCounter visitors(redis, "visitors",
                                         {.kind = redkit::DistinctOptions::Kind::set, .ttl = 48h});

  for (const char* id : {"ann", "bob", "ann"}) visitors.add("2026-03-02", id);
  for (const char* id : {"bob", "eve", "zoe"}) visitors.add("2026-03-03", id);

  const std::vector<std::string> days{"2026-03-02", "2026-03-03"};
  for (const std::string& day : days) std::cout << day << ": " << visitors.count(day) << '\n';
  std::cout << "both days: " << visitors.count_union(days) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
