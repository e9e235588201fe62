// A hundred requests on one thread share one load of a price.

#include <iostream>

#include <redkit/asio.hpp>
#include <redkit/cache.hpp>

#include <boost/asio.hpp>

using namespace std::chrono_literals;
namespace asio = boost::asio;

namespace {

asio::awaitable<std::optional<int>> load_price(std::string_view product) {
  std::cout << "loading " << product << '\n';
  asio::steady_timer database(co_await asio::this_coro::executor, 50ms);
  co_await database.async_wait(asio::use_awaitable);
  co_return 350;
}

asio::awaitable<void> serve(const redkit::Cache<int>& prices, int& total) {
  const std::optional<int> price = co_await prices.async_get_or_load("tea", load_price);
  total += price.value_or(0);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_coroutines REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::Cache<int> prices(redis, "async-prices", {.second_delete = 0ms});
  prices.invalidate("tea");

  int total = 0;
  asio::io_context io;
  for (int request = 0; request < 100; ++request) {
    asio::co_spawn(io, serve(prices, total), [](const std::exception_ptr& failure) {
      if (failure) std::rethrow_exception(failure);
    });
  }
  io.run();
  std::cout << "total: " << total << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
