#include "log/log.hpp"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <thread>

namespace headcount::log {
namespace {

std::shared_ptr<spdlog::logger> logger;

/// Rests whenever it has caught up, so that a busy server's commits need not each wake the log's thread.
class RestingSink : public spdlog::sinks::stderr_sink_mt {
 public:
  explicit RestingSink(spdlog::details::thread_pool& pool) : pool_(pool) {}

  void log(const spdlog::details::log_msg& message) override {
    spdlog::sinks::stderr_sink_mt::log(message);
    if (pool_.queue_size() == 0) std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }

 private:
  spdlog::details::thread_pool& pool_;
};

}  // namespace

void start(const std::string& level) {
  constexpr std::size_t kMostWaitingLines = 4096;
  spdlog::init_thread_pool(kMostWaitingLines, 1);
  logger = spdlog::create_async_nb<RestingSink>("headcount", *spdlog::thread_pool());
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  logger->set_level(spdlog::level::from_str(level));
}

void stop() {
  spdlog::shutdown();
  logger.reset();
}

bool shows_info() { return logger && logger->should_log(spdlog::level::info); }

void info(std::string_view line) {
  if (logger) logger->info(line);
}

void warn(std::string_view line) {
  if (logger) logger->warn(line);
}

void error(std::string_view line) {
  if (logger) logger->error(line);
}

}  // namespace headcount::log
