// The description of the API: the files in openapi/, and what the table of routes says.

#include <absl/strings/ascii.h>

#include "api/routes.hpp"
#include "formats/settings_json.hpp"
#include "formats/settings_toml.hpp"

namespace headcount {
namespace {

const std::initializer_list<std::pair<const char*, const char*>> kOpenApiFiles{
#include "openapi_files.inc"
};

json::object& member_object(json::value& object, std::string_view key) {
  return object.as_object().emplace(key, json::object()).first->value().as_object();
}

std::string describe_api() {
  json::value document = json::object();
  for (const auto& [name, file] : kOpenApiFiles) merge_patch(document, parse_toml(file).value());
  member_object(document, "info")["version"] = HEADCOUNT_VERSION;
  for (const Route& route : all_routes()) {
    const bool dashboard_file = route.callers == Callers::anyone && !route.is_public() &&
                                route.path.find('.') != std::string_view::npos;
    if (dashboard_file) continue;
    json::value& path = member_object(document, "paths").emplace(route.path, json::object()).first->value();
    json::object& operation = member_object(path, absl::AsciiStrToLower(std::string(route.method)));
    operation["x-query"] = json::array(route.parameters.begin(), route.parameters.end());
    json::array& roles = operation["x-roles"].emplace_array();
    if (route.callers == Callers::anyone || route.callers == Callers::readers) continue;
    for (const Role role : kRoles) {
      if (includes(route.callers, role)) roles.emplace_back(name_of(role));
    }
  }
  return to_text(document) + '\n';
}

Answer description(Call& /*call*/) {
  static const std::string text = describe_api();
  return http::Response{200, "application/json", text};
}

}  // namespace

Routes openapi_routes() {
  return {{"GET",
           "/openapi.json",
           Callers::any_key,
           {},
           Route::Runs::on_worker,
           description,
           Route::Needs::a_permit}};
}

}  // namespace headcount
