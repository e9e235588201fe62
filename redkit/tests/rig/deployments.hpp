#pragma once

#include <gtest/gtest.h>

#include <future>
#include <mutex>

#include "rig/proxy.hpp"

namespace redkit::test {

enum class Deployment : std::uint8_t { single, sentinel, cluster };

/// Its tests run on each kind of deployment. They share the servers, each under a prefix of its own.
class OnEach : public testing::TestWithParam<Deployment> {
 protected:
  OnEach();

  /// With connections of its own, as another process would have.
  Client another_client(ClientOptions options = {}) const;
  /// Every key of this test, without the prefix, sorted.
  Words keys() const;

  /// The command that runs `role` in another process. See peer.cpp.
  Words peer(const std::string& role, const Words& arguments = {}) const;
  /// Runs so many at once, and returns the sum of the numbers that they print.
  int sum_of_peers(int count, const std::string& role, const Words& arguments = {}) const;

  std::string url, prefix;
  Client redis;
};

#define INSTANTIATE_ON_EACH_DEPLOYMENT(Suite)                                                              \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                                        \
                           testing::Values(Deployment::single, Deployment::sentinel, Deployment::cluster), \
                           testing::PrintToStringParamName())
// NOLINTBEGIN(bugprone-macro-parentheses): it names a class.
#define RUN_ON_EACH_DEPLOYMENT(Suite) \
  class Suite : public OnEach {};     \
  INSTANTIATE_ON_EACH_DEPLOYMENT(Suite)
// NOLINTEND(bugprone-macro-parentheses)

void PrintTo(Deployment deployment, std::ostream* out);

/// A server of the test's own, with one client that reaches it through a proxy and one that does not.
class Faulty : public testing::Test {
 protected:
  explicit Faulty(Duration timeout = 400ms);

  Words warnings();
  ClientOptions impatient(Duration timeout = 400ms);

  Server server;
  Proxy proxy{server};

 private:
  struct Heard {
    std::mutex mutex;
    Words warnings;
  };
  std::shared_ptr<Heard> heard_ = std::make_shared<Heard>();

 protected:
  Client redis;
  Client direct{server.url()};
};

/// The name in the BadOption that `action` throws, or "" if it throws none.
std::string bad_option_of(const std::function<void()>& action);

/// Every byte once, braces and NUL among them.
std::string all_bytes();
/// "stem0", "stem1" and so on.
Words numbered(std::string_view stem, int count, int first = 0);
bool holds(std::string_view text, std::string_view part);

template <class Work>
auto in_background(Work work) {
  return std::async(std::launch::async, std::move(work));
}

/// A one-time signal between threads. A wait for it is bounded, so that a failed test ends.
class Gate {
 public:
  void open() { open_ = true; }
  bool is_open() const { return open_; }
  bool wait() const {
    return eventually([&] { return is_open(); });
  }

 private:
  std::atomic<bool> open_ = false;
};

#define EXPECT_EVENTUALLY(condition) EXPECT_TRUE(eventually([&] { return static_cast<bool>(condition); }))
#define ASSERT_EVENTUALLY(condition) ASSERT_TRUE(eventually([&] { return static_cast<bool>(condition); }))
#define EXPECT_BAD_OPTION(name, ...) EXPECT_EQ(bad_option_of([&] { static_cast<void>(__VA_ARGS__); }), name)

}  // namespace redkit::test
