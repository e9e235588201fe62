// 300 buyers on one thread race for 100 items. Each item is sold exactly once, even if Redis restarts.

#include <iostream>
#include <map>
#include <set>

#include <redkit/asio.hpp>
#include <redkit/redkit.hpp>

#include <boost/asio.hpp>

using namespace std::chrono_literals;
namespace asio = boost::asio;

namespace {

constexpr int kItems = 100, kBuyers = 300;

asio::awaitable<void> wait_for(std::chrono::milliseconds time) {
  asio::steady_timer timer(co_await asio::this_coro::executor, time);
  co_await timer.async_wait(asio::use_awaitable);
}

/// Stands for a database, which keeps what it has confirmed. Its only defence is the fence.
class Warehouse {
 public:
  struct Reading {
    int sold = 0;
    bool has_bought = false;
  };

  asio::awaitable<Reading> read(int buyer, std::int64_t fence) {
    accept(fence);
    const Reading reading{sold_, sales_.contains(buyer)};
    co_await wait_for(10ms);
    co_return reading;
  }
  void sell(int item, int buyer, std::int64_t fence) {
    accept(fence);
    sales_.emplace(buyer, item);
    sold_ = item + 1;
  }

  void report() const {
    std::set<int> items, buyers;
    for (const auto& [buyer, item] : sales_) {
      buyers.insert(buyer);
      items.insert(item);
    }
    std::cout << sales_.size() << " sales of " << items.size() << " items to " << buyers.size()
              << " buyers\n";
  }

 private:
  void accept(std::int64_t fence) {
    if (fence < greatest_fence_) throw redkit::Unavailable("a later holder has been here");
    greatest_fence_ = fence;
  }

  std::multimap<int, int> sales_;
  int sold_ = 0;
  std::int64_t greatest_fence_ = 0;
};

struct Shop {
  redkit::RateLimiter clicks;
  redkit::IdempotencyGuard orders;
  redkit::Lock stock;
  Warehouse warehouse;
};

asio::awaitable<std::string> place_order(Shop& shop, int buyer) {
  const redkit::Attempt hold = co_await shop.stock.async_acquire(30s);
  if (!hold) throw redkit::Unavailable("the shop is busy");
  const Warehouse::Reading reading = co_await shop.warehouse.read(buyer, hold->fence());
  // Redis may have forgotten the order in a crash, but the warehouse has not.
  if (reading.has_bought) co_return "bought";
  if (reading.sold == kItems) co_return "sold out";
  shop.warehouse.sell(reading.sold, buyer, hold->fence());
  co_return "bought";
}

asio::awaitable<std::string> buy(Shop& shop, std::string order_id, int buyer) {
  const auto order = [&] { return place_order(shop, buyer); };
  for (int attempt = 0; attempt < 60; ++attempt) {
    try {
      const auto click = co_await shop.clicks.async_acquire(order_id);
      if (click) {
        const auto outcome = co_await shop.orders.async_run(order_id, order);
        if (!outcome.result.empty()) co_return outcome.result;
      }
    } catch (const redkit::Unavailable&) {  // NOLINT(bugprone-empty-catch): nothing was sold.
    }
    co_await wait_for(250ms);
  }
  co_return "gave up";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_flash_sale REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  Shop shop{{redis, "clicks", {.limit = 5}},
            {redis, "orders", {.keep = 1h, .lease = 2s, .rerun_abandoned = true}},
            {redis, "stock", {.lease = 2s}},
            {}};
  const std::string sale = std::to_string(redis.now().time_since_epoch().count());

  std::map<std::string, int> answers;
  asio::io_context io;
  // Every buyer clicks twice.
  for (int click = 0; click < 2 * kBuyers; ++click) {
    const int buyer = click / 2;
    asio::co_spawn(io, buy(shop, sale + '-' + std::to_string(buyer), buyer),
                   [&](const std::exception_ptr& failure, const std::string& answer) {
                     if (failure) std::rethrow_exception(failure);
                     ++answers[answer];
                   });
  }
  io.run();
  for (const auto& [answer, clicks] : answers) std::cout << clicks << " clicks: " << answer << '\n';
  shop.warehouse.report();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
