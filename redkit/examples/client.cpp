// Commands, a script, a pipeline and a subscription.

#include <future>
#include <iostream>
#include <vector>

#include <redkit/client.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_client REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  using redkit::Command, redkit::Key;

  redis.call("SET", Key("stock"), 10, "EX", 60);
  std::cout << "in stock: " << redis.call(Command("GET", Key("stock")).idempotent(), 500ms).integer() << '\n';

  const redkit::Script sell("return redis.call('DECRBY', KEYS[1], ARGV[1])");
  const std::vector sales{Command(sell, Key("stock"), 3), Command(sell, Key("stock"), 2)};
  for (const redkit::Reply& left : redis.pipeline(sales)) std::cout << "left: " << left.integer() << '\n';

  std::promise<std::string> news;
  const redkit::Subscription subscription = redis.subscribe(
      "shop", {.on_message = [&](const redkit::Message& message) { news.set_value(message.payload); }});
  redis.publish("shop", "half sold");
  std::future<std::string> heard = news.get_future();
  if (heard.wait_for(5s) == std::future_status::ready) std::cout << "heard: " << heard.get() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
