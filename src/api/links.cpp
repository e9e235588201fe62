#include "api/links.hpp"

#include <fmt/format.h>

#include <qrcodegen.hpp>

#include "formats/times.hpp"

namespace headcount {

std::string dashboard_url(const Call& call) {
  constexpr std::size_t kLongestUrl = 300;
  std::string url = call.text("url") ? std::string(*call.text("url"))
                                     : fmt::format("http{}://{}", call.request.secure ? "s" : "",
                                                   call.request.header("Host"));
  const bool plain = std::ranges::all_of(url, [](char c) { return c > ' ' && c < '\x7F' && c != '#'; });
  if ((!url.starts_with("http://") && !url.starts_with("https://")) || !plain || url.size() > kLongestUrl)
    throw Refusal("bad_value", "url must start with https:// or http://, have no # and be at most 300 bytes");
  while (url.ends_with('/')) url.pop_back();
  return url;
}

json::object scannable_link(const std::string& url, Instant expires, const TimeZone& zone) {
  constexpr std::size_t kLongestScannable = 2900;
  if (url.size() > kLongestScannable) throw Refusal("bad_value", "the link is too long for a QR code");
  const auto code = qrcodegen::QrCode::encodeText(url.c_str(), qrcodegen::QrCode::Ecc::LOW);
  json::array rows;
  for (int row = 0; row < code.getSize(); ++row) {
    std::string modules;
    for (int column = 0; column < code.getSize(); ++column)
      modules += code.getModule(column, row) ? '1' : '0';
    rows.emplace_back(modules);
  }
  return {{"url", url}, {"expires_at", format_time(expires, zone)}, {"qr", std::move(rows)}};
}

}  // namespace headcount
