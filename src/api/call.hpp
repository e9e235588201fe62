#pragma once

#include <exception>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/api.hpp"
#include "api/guard.hpp"
#include "http/target.hpp"

namespace headcount {

/// Ends a route with a problem reply. The status follows from the problem's code.
struct Refusal : std::exception {
  explicit Refusal(Problem cause, json::object fields = {})
      : problem(std::move(cause)), more(std::move(fields)) {}
  Refusal(std::string code, std::string message) : problem{std::move(code), std::move(message)} {}
  const char* what() const noexcept override { return problem.message.c_str(); }

  Problem problem;
  json::object more;  ///< Further fields of the reply.
};

http::Response response_to(const Problem& problem, json::object more = {});

/// Returns the result's value, or throws a Refusal.
template <class T>
T need(Result<T> result) {
  if (!result) throw Refusal(std::move(result.error()));
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// One request to a route. Each method that reads a part of the request throws a Refusal if that part is bad.
struct Call {
  const Services& services;
  http::Request request;
  http::Respond respond;
  http::Target target;
  /// What stands in the path in place of each {name}, cleaned as ids.
  std::vector<std::string> arguments;
  bool locked = services.keyring.locked();
  SharedCredential credential;  ///< Null unless the server is locked.
  /// The journal could not be asked for the site's head, so other nodes may have gone further.
  bool head_in_doubt = false;
  ReplayBudget::Lease* lease = nullptr;  ///< Set while the call runs as a query.

  /// Returns the name of the caller's key, if any.
  std::string actor() const { return credential ? credential->key.name : ""; }
  /// Returns the name of the caller's key if it has the role `teacher`, and otherwise an empty string.
  std::string teacher() const { return credential && credential->key.role == Role::teacher ? actor() : ""; }
  /// Returns the only site that the caller's key may use, or an empty string if there is no such limit.
  std::string own_site() const { return credential ? credential->key.site_id : ""; }
  bool may_see(std::string_view site_id) const {
    return !credential || credential->key.site_id.empty() || credential->key.site_id == site_id;
  }
  /// Adds an audit entry for a change that has no journal record. Without a site, the entry is for the
  /// server.
  void audit(std::string_view action, const json::object& detail = {}) const;

  /// The site that the first argument names.
  std::shared_ptr<Site> site() const;
  HistoryReader past() const;
  json::value body() const { return need(parse_json(request.body)); }
  /// Returns the Content-Type without parameters, in lower case.
  std::string media_type() const;

  // The next methods read query parameters. An empty parameter counts as left out.

  std::optional<std::string_view> text(std::string_view name) const;
  /// Returns all values of a parameter that may be repeated.
  std::vector<std::string> texts(std::string_view name) const;
  /// Returns an empty id if the parameter is left out.
  std::string id(std::string_view name) const;
  std::optional<Instant> time(std::string_view name, const TimeZone& zone) const;
  std::optional<Duration> duration(std::string_view name) const;
  bool flag(std::string_view name) const;
  /// Returns the index of the parameter's value in `choices`.
  std::optional<std::size_t> choice(std::string_view name,
                                    std::initializer_list<std::string_view> choices) const;
  /// Reads `limit`. The default is `usual`, but kWhole for CSV, which cannot show that a table is cut short.
  std::size_t limit(std::size_t usual = 100) const;
  static constexpr std::size_t kWhole = INT32_MAX - 1;
  /// Returns the stores' policy, or for CSV a policy that leaves no figure pending, which CSV cannot show.
  SlicePolicy slicing() const;
  /// Returns the id that cursor_after was given, or an empty id. A route may add a dot and a suffix to a
  /// cursor.
  std::string id_cursor() const;

  /// Reads `range`, or `from` and `to`. By default, `to` is the end of the current period, and `from` is the
  /// start of the period that `to` ends.
  Window window(const SiteHead& site) const;
  /// Reads `from` and `to`. Each is unbounded if left out.
  Window open_window(const TimeZone& zone) const;

  /// Answers with `document`, or when asked for CSV with these columns of its list `rows`.
  http::Response listing(const json::object& document, std::string_view rows,
                         std::vector<std::string> columns) const;
  bool wants_csv() const;
};

http::Response csv_response(std::string text, std::string_view name);

std::int64_t parse_whole(std::string_view text, std::string_view name, std::int64_t least, std::int64_t most);

/// {person_id, name}, to start a row with.
json::object person_row(const std::string& person_id, const Roster& roster);

/// Returns the next_cursor of a list that is sorted by id and continues after `id`; null for an empty id.
json::value cursor_after(const std::string& id);

/// Answers with a page of a table's entries, newest first. `fetch` reads the entries, and `row` formats one.
http::Response list_entries(const Call& call, std::string_view key, const auto& fetch, const auto& row,
                            std::vector<std::string> columns) {
  const std::size_t limit = call.limit();
  auto entries =
      fetch(Page{call.text("cursor") ? parse_whole(*call.text("cursor"), "cursor", 0, INT64_MAX) : INT64_MAX,
                 limit + 1});
  const bool more = entries.size() > limit;
  if (more) entries.pop_back();
  json::object document;
  json::array& rows = document[key].emplace_array();
  for (const auto& entry : entries) rows.emplace_back(row(entry));
  document["next_cursor"] = text_or_null(more ? std::to_string(entries.back().id) : "");
  return call.listing(document, key, std::move(columns));
}

}  // namespace headcount
