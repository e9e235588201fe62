#include "cli/server_report.hpp"

#include <thread>

#include "cli/replies.hpp"
#include "formats/figures_json.hpp"
#include "formats/times.hpp"

namespace headcount {

Result<Ledger::Report> fetch_report(SiteClient& client, Window window, const std::string& by,
                                    bool open_only) {
  const std::string route = with_query("/stats", {{"zones", "all"},
                                                  {"from", format_time(window.from, {})},
                                                  {"to", format_time(window.to, {})},
                                                  {"by", by},
                                                  {"open", open_only ? "true" : ""}});
  Result<json::value> reply = client.call("GET", route);
  for (int seconds = 0; reply && flag_in(*reply, "pending"); ++seconds) {
    constexpr int kPatience = 600;
    if (seconds == kPatience)
      return refuse("unavailable", "the server is still working out its history; ask again later");
    std::this_thread::sleep_for(std::chrono::seconds{1});
    reply = client.call("GET", route);
  }
  if (!reply) return refuse(reply.error());

  Ledger::Report report;
  for (const json::value& row : rows_in(*reply, "buckets")) {
    Bucket& bucket = report.buckets.emplace_back();
    if (const Result<void> read = store(bucket, read_bucket(row)); !read) return refuse(read.error());

    if (!bucket.subject.id.empty() && bucket.figures.sensor_in + bucket.figures.sensor_out > 0)
      report.sees_exits[bucket.subject.id] |= bucket.figures.sensor_out > 0;
  }
  return report;
}

}  // namespace headcount
