// Page views reach a database once, though the first flush fails after its commit.

#include <iostream>
#include <stdexcept>

#include <redkit/write_behind.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_write_behind REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::WriteBehindCounters views(redis, "views");
  redkit::WriteBehindCounters::Amounts table;  // These two stand for the database.
  std::int64_t recorded_batch = 0;

  const auto store = [&](const redkit::WriteBehindCounters::Batch& batch) {  // One transaction.
    if (batch.number <= recorded_batch) return;
    for (const auto& [page, amount] : batch.amounts) table[page] += amount;
    recorded_batch = batch.number;
  };

  views.add("/home", 3);
  try {
    views.flush([&](const auto& batch) {
      store(batch);
      throw std::runtime_error("the commit's reply was lost");
    });
  } catch (const std::runtime_error& error) {
    std::cout << error.what() << '\n';
  }

  views.add("/home");
  std::cout << table["/home"] << " stored, " << views.unflushed("/home", recorded_batch) << " to come\n";
  views.flush(store);
  std::cout << table["/home"] << " stored, " << views.unflushed("/home", recorded_batch) << " to come\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
