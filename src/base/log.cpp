#include "base/log.hpp"
#include "base/thread.hpp"

#include <spdlog/async.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <boost/json/serialize.hpp>
#include <charconv>
#include <climits>
#include <cstdio>
#include <mutex>
#include <thread>

namespace headcount::log {
namespace {

std::shared_ptr<spdlog::logger> logger;

/// Writes the lines that are waiting together, and sleeps briefly whenever it has caught up. So a busy
/// server's commits need not each wake the log's thread, nor each line make a system call.
class BatchingSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit BatchingSink(spdlog::details::thread_pool& pool) : pool_(pool) {}
  BatchingSink(const BatchingSink&) = delete;
  BatchingSink& operator=(const BatchingSink&) = delete;
  ~BatchingSink() override { write_lines(); }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    // A pipe that other programs write to as well keeps a write of up to this size in one piece.
    if (lines_.size() + line.size() > PIPE_BUF) write_lines();
    lines_.append(line.begin(), line.end());
    if (pool_.queue_size() > 0) return;
    write_lines();
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }

  void flush_() override { write_lines(); }

  void write_lines() {
    static_cast<void>(std::fwrite(lines_.data(), 1, lines_.size(), stderr));
    lines_.clear();
  }

  spdlog::details::thread_pool& pool_;
  std::string lines_;
};

/// The first of each name counts, since users' text comes later in a line.
void add_fields(std::string_view line, boost::json::object& fields) {
  for (const std::string name :
       {"site", "source", "alert", "id", "events", "version", "difference", "trace_id"}) {
    const std::size_t at = (" " + std::string(line)).find(" " + name + "=");
    if (at == std::string::npos) continue;
    const std::string_view rest = line.substr(at + name.size() + 1);
    const bool quoted = rest.starts_with('"');
    const std::string_view value =
        quoted ? rest.substr(1, rest.find("\" ", 1) - 1) : rest.substr(0, rest.find(' '));
    std::int64_t number = 0;
    const bool whole = !quoted && name != "trace_id" &&
                       std::from_chars(value.begin(), value.end(), number).ec == std::errc{};
    fields[name] = whole ? boost::json::value(number) : boost::json::value(value);
    if (quoted && at == 0) line = rest.substr(std::min(rest.size(), value.size() + 2));
  }
}

/// The members of a line's object that follow its time and level, and its closing brace.
class JsonMembers final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    const std::string_view line(entry.payload.data(), entry.payload.size());
    boost::json::object fields;
    fields["message"] = line;
    add_fields(line, fields);
    const std::string text = boost::json::serialize(fields);
    out.append(std::string_view(text).substr(1));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<JsonMembers>(); }
};

}  // namespace

void start(const std::string& level, Format format) {
  constexpr std::size_t kMostWaitingLines = 4096;
  spdlog::init_thread_pool(kMostWaitingLines, 1, [] { name_this_thread("log"); });
  logger = spdlog::create_async_nb<BatchingSink>("headcount", *spdlog::thread_pool());
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<JsonMembers>('j').set_pattern(format == Format::json
                                                        ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%j)"
                                                        : "%Y-%m-%dT%H:%M:%S.%eZ %l %v");
  logger->set_formatter(std::move(formatter));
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
