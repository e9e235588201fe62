#include "http/message.hpp"

#include <boost/beast/core/string.hpp>
#include <boost/beast/http/status.hpp>

namespace headcount::http {

std::string_view Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key.size() == name.size() && (key == name || boost::beast::iequals(key, name))) return value;
  }
  return {};
}

Response json_response(const json::value& document, int status) {
  return {status, "application/json", to_text(document) + '\n'};
}

Response problem_response(int status, const Problem& problem, json::object more) {
  namespace beast_http = boost::beast::http;
  json::object document{{"title", beast_http::obsolete_reason(beast_http::int_to_status(status))},
                        {"status", status},
                        {"code", problem.code},
                        {"detail", problem.message}};
  document.insert(more.begin(), more.end());
  Response response{status, "application/problem+json", to_text(document) + '\n'};
  if (status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace headcount::http
