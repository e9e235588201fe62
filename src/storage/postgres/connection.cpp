#include "storage/postgres/connection.hpp"

#include <absl/strings/ascii.h>
#include <endian.h>
#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "counting/overloaded.hpp"

namespace headcount::postgres {
namespace {

constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kByteaArray = 1001;
constexpr Oid kBigintArray = 1016;
constexpr int kBinary = 1;

/// libpq's messages have several lines.
std::string one_line(const char* message) {
  std::string line = message;
  std::ranges::replace_if(line, absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

/// Spells SQLite's parameters as PostgreSQL's. A bare one is the next after the highest so far.
std::string with_dollars(std::string_view sql) {
  std::string text;
  int highest = 0;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    if (sql[at] != '?') {
      text += sql[at];
      continue;
    }
    int number = 0;
    while (at + 1 < sql.size() && absl::ascii_isdigit(sql[at + 1])) number = 10 * number + (sql[++at] - '0');
    if (number == 0) number = highest + 1;
    highest = std::max(highest, number);
    text += '$' + std::to_string(number);
  }
  return text;
}

/// Values in the form that libpq takes. Text has no type, so that it also fits a column of JSON.
struct Parameters {
  explicit Parameters(std::span<const sql::Value> values) {
    owned.reserve(values.size());
    const auto add = [&](Oid type, const char* bytes, std::size_t size) {
      types.push_back(type);
      data.push_back(bytes);
      sizes.push_back(static_cast<int>(size));
      formats.push_back(type == 0 ? 0 : kBinary);
      total += size;
    };
    const Overloaded convert{
        [&](std::monostate) { add(0, nullptr, 0); },
        [&](std::int64_t number) {
          const std::uint64_t wire = htobe64(static_cast<std::uint64_t>(number));
          add(kBigint, owned.emplace_back(reinterpret_cast<const char*>(&wire), sizeof wire).data(),
              sizeof wire);
        },
        [&](std::string_view text) {
          if (text.find('\0') != std::string_view::npos)
            throw StoreError("PostgreSQL's text cannot hold a NUL");
          add(0, owned.emplace_back(text).c_str(), text.size());
        },
        [&](sql::Blob blob) {
          add(blob.postgres_type, blob.bytes.empty() ? "" : blob.bytes.data(), blob.bytes.size());
        }};
    for (const sql::Value& value : values) std::visit(convert, value.held);
  }

  std::vector<std::string> owned;
  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> sizes, formats;
  std::size_t total = 0;
};

[[noreturn]] void throw_refusal(const PGresult* result) {
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const std::string message = one_line(primary ? primary : PQresultErrorMessage(result));
  if (state && std::string_view(state) == "55P03") throw LockTimeout(message);
  throw StoreError(message);
}

}  // namespace

std::string name_of(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  // Half of a password with such a sign in it would be taken for the host, and shown.
  const std::string_view before_query = std::string_view(url).substr(0, url.rfind('?'));
  const std::size_t at = before_query.rfind('@');
  const bool misleading =
      at != std::string_view::npos && before_query.find_first_of("@/", before_query.find("//") + 2) != at;
  if (!options || misleading) {
    throw StoreError(
        "the database's URL must be like postgresql://user:password@host:5432/name?sslmode=require, with any "
        "@, / or % in the password written as %40, %2F or %25");
  }
  const auto value_of = [&](std::string_view keyword) -> std::string {
    for (const PQconninfoOption* option = options.get(); option->keyword; ++option) {
      if (keyword == option->keyword && option->val) return option->val;
    }
    return "";
  };
  const std::string port = value_of("port");
  return fmt::format("postgresql://{}{}{}/{}", value_of("host"), port.empty() ? "" : ":", port,
                     value_of("dbname"));
}

void Array::add(std::string_view bytes) {
  const std::uint32_t length = htobe32(static_cast<std::uint32_t>(bytes.size()));
  bytes_.append(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
  ++size_;
}

void Array::add(std::int64_t number) {
  const std::uint64_t wire = htobe64(static_cast<std::uint64_t>(number));
  add({reinterpret_cast<const char*>(&wire), sizeof wire});
  numbers_ = true;
}

sql::Blob Array::value() {
  // Dimensions, whether any element is null, the elements' type, their number, and the first one's index.
  const std::array header{htobe32(1), htobe32(0), htobe32(numbers_ ? kBigint : kBytea), htobe32(size_),
                          htobe32(1)};
  std::memcpy(bytes_.data(), header.data(), kHeaderBytes);
  return {bytes_, numbers_ ? kBigintArray : kByteaArray};
}

class Connection::Table final : public sql::Rows {
 public:
  explicit Table(Answer answer) : answer_(std::move(answer)) {}

  bool next() override { return ++row_ < PQntuples(answer_.get()); }
  bool null(int column) const override { return PQgetisnull(answer_.get(), row_, column) != 0; }

  /// Of any width; a narrow one must not be negative.
  std::int64_t integer(int column) const override {
    std::uint64_t number = 0;
    for (const unsigned char byte : view(column)) number = number << 8U | byte;
    return static_cast<std::int64_t>(number);
  }

  std::string_view view(int column) const override {
    return {PQgetvalue(answer_.get(), row_, column),
            static_cast<std::size_t>(PQgetlength(answer_.get(), row_, column))};
  }

 private:
  Answer answer_;
  int row_ = -1;
};

void Connection::Close::operator()(pg_conn* connection) const { PQfinish(connection); }
void Connection::Close::operator()(pg_result* result) const { PQclear(result); }

Connection::Connection(const std::string& url, const std::string& settings) {
  // The URL overrules what stands before it.
  const std::array<const char*, 6> keys{"connect_timeout",           "target_session_attrs",
                                        "fallback_application_name", "dbname",
                                        "client_encoding",           nullptr};
  const std::array<const char*, 6> values{"2", "read-write", "headcount", url.c_str(), "UTF8", nullptr};
  connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
  check(PQstatus(connection_.get()) == CONNECTION_OK);
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  check(PQsetnonblocking(connection_.get(), 1) == 0 && PQenterPipelineMode(connection_.get()) == 1);
  script(settings);
}

void Connection::give_up(const std::string& cause) {
  broken_ = true;
  throw StoreError(cause);
}

void Connection::check(bool fine) {
  if (!fine) give_up(one_line(PQerrorMessage(connection_.get())));
}

bool Connection::wait_for_socket(short events, std::chrono::milliseconds wait) const {
  pollfd socket{PQsocket(connection_.get()), events, 0};
  return socket.fd < 0 || poll(&socket, 1, static_cast<int>(wait.count())) != 0;
}

Connection::Answer Connection::next_answer() {
  while (true) {
    const int unsent = PQflush(connection_.get());
    check(unsent >= 0);
    if (!PQisBusy(connection_.get())) return Answer(PQgetResult(connection_.get()));
    if (!wait_for_socket(unsent ? POLLIN | POLLOUT : POLLIN, timeout_))
      give_up(fmt::format("PostgreSQL gave no answer for {} s", timeout_.count()));
    check(PQconsumeInput(connection_.get()) == 1);
  }
}

void Connection::send(const char* sql, std::span<const sql::Value> values) {
  if (broken_) throw StoreError("the connection to PostgreSQL has failed");
  if (synced_) collect();
  const Parameters parameters(values);
  const int count = static_cast<int>(values.size());
  const auto [entry, fresh] = prepared_.try_emplace(sql);
  if (fresh) {
    entry->second = std::to_string(++names_given_);
    check(PQsendPrepare(connection_.get(), entry->second.c_str(), with_dollars(sql).c_str(), count,
                        parameters.types.data()) == 1);
    owed_.push_back({sql});
  }
  check(PQsendQueryPrepared(connection_.get(), entry->second.c_str(), count, parameters.data.data(),
                            parameters.sizes.data(), parameters.formats.data(), kBinary) == 1);
  owed_.emplace_back();
  queued_bytes_ += parameters.total;
}

void Connection::send_sync() {
  if (!std::exchange(synced_, true)) check(PQpipelineSync(connection_.get()) == 1);
}

/// Waits for all that is owed. Returns the last answer, or throws the first refusal.
Connection::Answer Connection::collect(Answer* before_last) {
  if (owed_.empty()) return nullptr;
  send_sync();
  Answer last;
  Answer refusal;
  const char* unmet = nullptr;
  for (const PendingStatement& owed : owed_) {
    if (before_last && last && PQresultStatus(last.get()) == PGRES_TUPLES_OK) *before_last = std::move(last);
    last = next_answer();
    check(last != nullptr);
    const ExecStatusType status = PQresultStatus(last.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
      prepared_.erase(owed.prepares);
      if (!refusal) refusal = std::move(last);
    } else if (!unmet && std::string_view(PQcmdTuples(last.get())) == "0") {
      unmet = owed.without_a_row;
    }
    check(next_answer() == nullptr);
  }
  check(PQresultStatus(next_answer().get()) == PGRES_PIPELINE_SYNC);
  owed_.clear();
  queued_bytes_ = 0;
  synced_ = false;
  if (unmet) throw Conflict(unmet);
  if (refusal) throw_refusal(refusal.get());
  return last;
}

sql::Query Connection::query_with(const char* sql, std::span<const sql::Value> values) {
  send(sql, values);
  return std::make_unique<Table>(collect());
}

std::pair<sql::Query, sql::Query> Connection::query_both(const char* first, const char* second,
                                                         std::span<const sql::Value> values) {
  send(first, values);
  send(second, values);
  Answer earlier;
  Answer later = collect(&earlier);
  return {std::make_unique<Table>(std::move(earlier)), std::make_unique<Table>(std::move(later))};
}

void Connection::run_with(const char* sql, std::span<const sql::Value> values) {
  send(sql, values);
  constexpr std::size_t kMostOwed = 1000;
  constexpr std::size_t kMostBytes = std::size_t{8} << 20;
  if (owed_.size() > kMostOwed || queued_bytes_ > kMostBytes) collect();
}

void Connection::demand_with(const char* otherwise, const char* sql, std::span<const sql::Value> values) {
  send(sql, values);
  owed_.back().without_a_row = otherwise;
}

void Connection::commit() {
  // The server does not know of demands, so it would go on to the commit.
  if (std::ranges::any_of(owed_, &PendingStatement::without_a_row)) collect();
  try {
    query("COMMIT");
  } catch (const StoreError& error) {
    if (broken_) throw CommitUnknown(error.what());
    throw;
  }
}

void Connection::script(const std::string& sql) {
  collect();
  check(PQexitPipelineMode(connection_.get()) == 1 && PQsendQuery(connection_.get(), sql.c_str()) == 1);
  Answer refusal;
  while (Answer answer = next_answer()) {
    if (!refusal && PQresultStatus(answer.get()) == PGRES_FATAL_ERROR) refusal = std::move(answer);
  }
  check(PQenterPipelineMode(connection_.get()) == 1);
  if (refusal) throw_refusal(refusal.get());
}

void Connection::set_timeout(std::chrono::seconds timeout) {
  timeout_ = timeout;
  // Long work may wait for long work, but must get to see to a node that hangs.
  if (timeout >= std::chrono::minutes{1}) run("SET LOCAL lock_timeout = '20s'");
}

void Connection::guard(sql::Guarded what, std::int64_t site) {
  run("SELECT pg_advisory_xact_lock(CAST(? AS integer), CAST(? % 2147483648 AS integer))",
      kLockSpace + static_cast<std::int64_t>(what), site);
}

void Connection::abandon() noexcept {
  try {
    // What is queued and not yet sent may hold a failure, after which a ROLLBACK in its sharing is skipped.
    if (!broken_) collect();
    if (broken_ || PQtransactionStatus(connection_.get()) == PQTRANS_IDLE) return;
    check(PQsendQueryParams(connection_.get(), "ROLLBACK", 0, nullptr, nullptr, nullptr, nullptr, 0) == 1);
    owed_.emplace_back();
    send_sync();
  } catch (const std::exception&) {
    broken_ = true;
  }
}

bool Connection::is_sound() noexcept {
  try {
    timeout_ = std::chrono::seconds{2};
    if (!broken_) collect();
    // A server speaks unasked only to say that it is closing the connection.
    return !broken_ && !wait_for_socket(POLLIN, {});
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace headcount::postgres
