#include "access/secrets.hpp"

#include <absl/strings/escaping.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>
#include <memory>
#include <stdexcept>

namespace headcount {
namespace {

struct Digest {
  std::array<unsigned char, 32> bytes{};

  absl::string_view view() const { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
};

void require_crypto(bool worked) {
  if (!worked) throw std::runtime_error("OpenSSL gives no random bytes or no SHA-256");
}

}  // namespace

std::string new_secret(std::string_view prefix) {
  constexpr std::string_view kUnmistakable = "0123456789abcdefghjkmnpqrstvwxyz";
  std::array<unsigned char, 26> random{};
  require_crypto(RAND_bytes(random.data(), random.size()) == 1);
  std::string secret(prefix);
  for (const unsigned char byte : random) secret += kUnmistakable[byte % kUnmistakable.size()];
  return secret;
}

std::string hash_of(std::string_view secret) {
  // Getting these two takes longer than using them.
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                                EVP_MD_CTX_free);
  Digest digest;
  require_crypto(context && EVP_DigestInit_ex(context.get(), sha256, nullptr) == 1 &&
                 EVP_DigestUpdate(context.get(), secret.data(), secret.size()) == 1 &&
                 EVP_DigestFinal_ex(context.get(), digest.bytes.data(), nullptr) == 1);
  return absl::BytesToHexString(digest.view());
}

std::string signature_of(std::string_view message, std::string_view key) {
  Digest digest;
  require_crypto(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
                      reinterpret_cast<const unsigned char*>(message.data()), message.size(),
                      digest.bytes.data(), nullptr) != nullptr);
  return absl::Base64Escape(digest.view());
}

}  // namespace headcount
