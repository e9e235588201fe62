#include "http/tls.hpp"

#include <fmt/format.h>

#include <boost/asio/ssl/context.hpp>
#include <fstream>

#include "formats/ids.hpp"

namespace headcount::http {

Result<void> Tls::load() {
  using boost::asio::ssl::context;
  const auto refusal = [](const char* flag, const std::string& path, const std::string& what) {
    const std::string cause = std::ifstream(path) ? what : std::generic_category().message(errno);
    ERR_clear_error();
    return refuse("bad_value", fmt::format("{} {}: {}", flag, printable(path), cause));
  };
  // Messages name the file, and must not show a key that was pasted in its place.
  for (const std::string& path : {certificate_path_, key_path_}) {
    if (path.find("-----") != std::string::npos || path.find('\n') != std::string::npos)
      return refuse("bad_value", "--tls-cert and --tls-key each take a file's name, and not what is in it");
  }
  auto fresh = std::make_shared<context>(context::tls_server);
  SSL_CTX_set_min_proto_version(fresh->native_handle(), TLS1_2_VERSION);
  // OpenSSL would ask for one on the terminal.
  fresh->set_password_callback([](std::size_t, context::password_purpose) { return std::string(); });
  boost::system::error_code error;
  std::ignore = fresh->use_certificate_chain_file(certificate_path_, error);
  if (error)
    return refusal("--tls-cert", certificate_path_, "it is no usable certificate in PEM: " + error.message());
  const X509* certificate = SSL_CTX_get0_certificate(fresh->native_handle());
  std::ignore = fresh->use_private_key_file(key_path_, context::pem, error);
  if (error || SSL_CTX_get0_certificate(fresh->native_handle()) != certificate)
    return refusal("--tls-key", key_path_, "it is not this certificate's key, in PEM and with no password");
  const MutexLock lock(mutex_);
  context_ = std::move(fresh);
  return {};
}

Instant Tls::expires() const {
  const auto loaded = context();
  std::tm time{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(loaded->native_handle())), &time);
  return Instant{std::chrono::seconds{timegm(&time)}};
}

std::shared_ptr<boost::asio::ssl::context> Tls::context() const {
  const MutexLock lock(mutex_);
  return context_;
}

}  // namespace headcount::http
