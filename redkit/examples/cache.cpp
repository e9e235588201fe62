// Prices from a database, through a cache.

#include <iostream>
#include <map>

#include <redkit/cache.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_cache REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  std::map<std::string, int, std::less<>> database{{"tea", 350}};
  const auto load = [&](std::string_view product) -> std::optional<int> {
    std::cout << "loading " << product << '\n';
    const auto row = database.find(product);
    return row == database.end() ? std::nullopt : std::optional(row->second);
  };
  const redkit::Cache<int> prices(redis, "prices", {.ttl = 10min}, load);
  prices.invalidate_all();  // The database is new in each run.

  for (const char* product : {"tea", "tea", "gold", "gold"}) {
    const std::optional<int> price = prices.get(product);
    std::cout << product << ": " << (price ? std::to_string(*price) : "not sold") << '\n';
  }

  database["tea"] = 380;  // Commit first, and then invalidate.
  prices.invalidate("tea");
  const int price = prices.get("tea").value();
  std::cout << "tea: " << price << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
