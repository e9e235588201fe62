// The dashboard's files.

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "api/dashboard/assets.hpp"
#include "api/routes.hpp"

namespace headcount {
namespace {

Answer serve_asset(Call& call) {
  const std::string path = call.target.path.empty() ? "/index.html" : "/" + call.target.path.front();
  const dashboard::Asset& asset = *std::ranges::find(dashboard::assets(), path, &dashboard::Asset::path);
  const std::string tag = fmt::format("\"{:016x}\"", XXH3_64bits(asset.bytes.data(), asset.bytes.size()));
  const bool known = call.request.header("If-None-Match").find(tag) != std::string_view::npos;
  return http::Response{known ? 304 : 200,
                        std::string(asset.type),
                        known ? "" : std::string(asset.bytes),
                        {{"ETag", tag},
                         {"Content-Security-Policy",
                          "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
                          "connect-src 'self'; base-uri 'none'; form-action 'self'"}},
                        nullptr,
                        http::Caching::revalidated};
}

}  // namespace

Routes dashboard_routes() {
  using enum Callers;
  const Route page{"GET", "/", anyone, {"*"}, Route::Runs::at_once, serve_asset, Route::Needs::nothing};
  Routes routes{page};
  for (const dashboard::Asset& asset : dashboard::assets()) routes.emplace_back(page).path = asset.path;
  return routes;
}

}  // namespace headcount
