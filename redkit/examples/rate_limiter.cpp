// Three password resets an hour for each user.

#include <iostream>

#include <redkit/rate_limiter.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_rate_limiter REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  using Options = redkit::RateLimiterOptions;
  const redkit::RateLimiter resets(redis, "password-resets",
                                   {.algorithm = Options::Algorithm::token_bucket,
                                    .limit = 3,
                                    .period = 1h,
                                    .when_down = Options::WhenDown::deny});
  resets.reset("user-7");

  for (int request = 0; request < 4; ++request) {
    if (const auto decision = resets.acquire("user-7")) {
      std::cout << "allowed, " << decision.remaining << " left\n";
    } else {
      const auto wait = std::chrono::ceil<std::chrono::minutes>(decision.retry_after);
      std::cout << "refused, try again in " << wait.count() << " minutes\n";
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
