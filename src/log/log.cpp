#include "log/log.hpp"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace headcount::log {
namespace {

std::shared_ptr<spdlog::logger> logger;

}  // namespace

void start(const std::string& level) {
  constexpr std::size_t kMostWaitingLines = 4096;
  spdlog::init_thread_pool(kMostWaitingLines, 1);
  logger = spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>("headcount");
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
