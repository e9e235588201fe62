#include "cli/token_command.hpp"

#include <fmt/format.h>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "formats/ids.hpp"

namespace headcount {

int run_token(const TokenOptions& options) {
  SiteClient client(options.server);
  if (options.secret) {
    const Result<json::value> reply = client.call("GET", "/tokens/secret");
    if (!reply) return fail(reply.error().message);
    const std::string issuer = id_in(*reply, "iss");
    return answer(options.server, *reply,
                  fmt::format("secret: {}\n{}", text_in(*reply, "secret"),
                              issuer.empty() ? "" : "iss: " + printable(issuer) + "\n"),
                  kDone);
  }
  if (options.person.empty() || options.zones.empty())
    return fail("a token needs a PERSON and at least one --zone");
  json::object body{{"person_id", options.person},
                    {"zones", json::array(options.zones.begin(), options.zones.end())},
                    {"members", options.members},
                    {"ttl", options.ttl}};
  if (!options.data.empty()) {
    if (const Result<void> read = store(body["data"], parse_json(options.data)); !read)
      return fail("--data: " + read.error().message);
  }
  const Result<json::value> reply = client.call("POST", "/tokens", "application/json", to_text(body));
  if (!reply) return fail(reply.error().message);
  return answer(options.server, *reply, std::string(reply->at("token").as_string()) + "\n", kDone);
}

}  // namespace headcount
