#pragma once

// The checks of `headcount doctor`, apart from Redis. No check changes what a server has stored.

#include <filesystem>
#include <redkit/diagnostics.hpp>

#include "formats/ids.hpp"
#include "http/addresses.hpp"
#include "http/tls.hpp"
#include "ingest/sources/address.hpp"
#include "jobs/alerts/webhook.hpp"
#include "storage/database.hpp"

namespace headcount::doctor {

using Severity = redkit::Finding::Severity;

struct Report {
  std::vector<redkit::Finding> findings;
  std::vector<std::string> checked;  ///< The checks that passed.

  void pass(std::string_view what) { checked.push_back(printable(what)); }
  void add(Severity severity, std::string topic, std::string_view what, std::string advice) {
    findings.push_back({severity, std::move(topic), {}, printable(what), std::move(advice)});
  }
};

/// Checks the disk where a SQLite file is, or will be.
void check_disk(Report& report, const std::filesystem::path& database);
/// Verifies the whole SQLite file. Throws std::runtime_error.
void check_file(Report& report, const std::filesystem::path& database);
void check_machine_clock(Report& report);

/// Checks the database's keys, and its sites' settings, clocks, devices and open alerts. Returns whether the
/// database has keys. Throws std::runtime_error.
bool check_contents(Report& report, sql::Database& database, bool on_a_server,
                    const std::function<Instant()>& now);

void check_exposure(Report& report, const http::ListenAddress& listen, bool locked, const http::Tls* tls,
                    bool behind_proxy, Instant now);
/// Checks that the source's brokers accept a connection, and for known obstacles. It reads nothing, since
/// that would take the server's messages.
void check_source(Report& report, const sources::Address& source);
/// Sends the webhook an alert of the kind `test`.
void try_webhook(Report& report, const alerts::Webhook& webhook, Instant now);

}  // namespace headcount::doctor
