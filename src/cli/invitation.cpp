#include "cli/invitation.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <qrcodegen.hpp>

#include "api/access/keys.hpp"
#include "cli/backend.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

/// Two modules to a character, so that they are square.
std::string qr_code_of(const std::string& text) {
  constexpr int kMargin = 4;
  constexpr std::array kHalves{" ", "▀", "▄", "█"};
  const auto code = qrcodegen::QrCode::encodeText(text.c_str(), qrcodegen::QrCode::Ecc::LOW);
  // A scanner needs dark on light, whatever the terminal's own colours are.
  const bool colours = isatty(STDOUT_FILENO) != 0;
  std::string picture;
  for (int row = -kMargin; row < code.getSize() + kMargin; row += 2) {
    if (colours) picture += "\x1b[38;5;16;48;5;231m";
    for (int column = -kMargin; column < code.getSize() + kMargin; ++column)
      picture += kHalves.at(code.getModule(column, row) + 2 * code.getModule(column, row + 1));
    picture += colours ? "\x1b[0m\n" : "\n";
  }
  return picture;
}

}  // namespace

std::string url_of(http::ListenAddress address, bool tls) {
  if (address.any()) address.address = http::lan_address();
  if (address.address.empty()) address.address = "127.0.0.1";
  return (tls ? "https://" : "http://") + address.text();
}

std::string invitation_for(const KeyStore& store, const Key& key, std::string url) {
  url = sign_in_link(store, key, url, system_time());
  return fmt::format(
      "Scan this, or open the link, to sign in as {} ({}). It works once, within {} minutes.\n{}{}\n",
      in_quotes(key.name), name_of(key.role), kInvitationLasts.count(), qr_code_of(url), printable(url));
}

}  // namespace headcount
