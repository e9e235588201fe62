#include "ingest/sources/address.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/url/pct_string_view.hpp>

#include "formats/durations.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"

namespace headcount::sources {
namespace {

using Broker = Address::Broker;

struct Scheme {
  std::string_view name;
  Broker broker;
  bool tls;
};

constexpr std::array<Scheme, 10> kSchemes{{{"kafka", Broker::kafka, false},
                                           {"kafkas", Broker::kafka, true},
                                           {"amqp", Broker::amqp, false},
                                           {"amqps", Broker::amqp, true},
                                           {"mqtt", Broker::mqtt, false},
                                           {"mqtts", Broker::mqtt, true},
                                           {"redis", Broker::redis, false},
                                           {"rediss", Broker::redis, true},
                                           {"redis+sentinel", Broker::redis, false},
                                           {"rediss+sentinel", Broker::redis, true}}};

constexpr std::string_view kCommonOptions =
    "site name user password password_file ca_file cert_file key_file";
/// In the order of Broker.
constexpr std::array<std::string_view, 4> kOwnOptions{
    "group profile", "queue profile", "group client_id version profile",
    "stream list group pushed lease sentinel_user sentinel_password profile"};

tl::unexpected<Problem> bad(std::string message) { return refuse("bad_value", std::move(message)); }

Result<std::string> decoded(std::string_view text) {
  const auto valid = boost::urls::make_pct_string_view({text.data(), text.size()});
  if (!valid) return bad("a % in its URL must be written as %25");
  return valid->decode();
}

/// Not by a URL library: a topic's # is no fragment, and there may be several hosts.
Result<void> split_url(std::string_view url, Address& address) {
  const auto cut_before = [&](std::size_t at) {
    const std::string_view front = url.substr(0, at);
    url.remove_prefix(std::min(url.size(), front.size() + 1));
    return front;
  };
  const std::size_t question = url.find('?');
  const std::string_view query = question == std::string_view::npos ? "" : url.substr(question + 1);
  url = url.substr(0, question);
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    const std::string_view credentials = cut_before(at);
    if (credentials.find('/') != std::string_view::npos)
      return bad("a / in its password must be written as %2F, and an @ in its path as %40");
    const std::size_t colon = std::min(credentials.find(':'), credentials.size());
    Result<void> read = store(address.options["user"], decoded(credentials.substr(0, colon)));
    if (read && colon < credentials.size())
      read = store(address.options["password"], decoded(credentials.substr(colon + 1)));
    if (!read) return read;
  } else if (query.substr(0, query.find('=')).find('@') != std::string_view::npos) {
    return bad("a ? in its password must be written as %3F");
  }
  address.hosts = cut_before(url.find('/'));
  for (const std::string_view pair : files::split(query, "&")) {
    const std::size_t equals = std::min(pair.find('='), pair.size());
    const auto read = store(address.options[std::string(pair.substr(0, equals))],
                            decoded(pair.substr(std::min(equals + 1, pair.size()))));
    if (!read) return read;
  }
  return store(address.path, decoded(url));
}

Result<void> check_options(const Address& address, std::string_view own) {
  const std::string known = fmt::format("{} {}", own, kCommonOptions);
  const std::vector<std::string_view> names = files::split(known, " ");
  for (const auto& [key, value] : address.options) {
    const bool property = address.broker == Broker::kafka && key.find('.') != std::string::npos;
    if (!property && std::ranges::count(names, key) == 0)
      return bad(fmt::format("unknown option {}; it takes {}", in_quotes(key), fmt::join(names, ", ")));
    if (key.ends_with("_file") && !address.tls) return bad(fmt::format("{} needs a scheme with TLS", key));
    if (const auto file = key.ends_with("_file") ? files::load_file(value) : ""; !file)
      return bad(key + ": " + file.error().message);
  }
  if (address.option("cert_file").empty() != address.option("key_file").empty())
    return bad("give cert_file and key_file together");
  return required_id(address.site(), "site")
      .and_then([&](const auto&) { return clean_id(address.option("name"), "name"); })
      .map([](const auto&) {});
}

Result<void> check_origin(const Address& address) {
  if (address.hosts.empty()) return bad("its URL needs a host");
  switch (address.broker) {
    case Broker::kafka:
      return address.path.empty() ? bad("its URL needs a topic: kafka://host:9092/topic") : Result<void>{};
    case Broker::amqp:
      if (address.option("queue").empty()) return bad("its URL needs a queue: amqp://host/vhost?queue=NAME");
      break;
    case Broker::mqtt:
      if (address.path.empty()) return bad("its URL needs a topic filter: mqtt://host/doors/#");
      if (address.option("version", "5") != "5" && address.option("version") != "3.1.1")
        return bad("version must be 5 or 3.1.1");
      break;
    case Broker::redis:
      if (address.option("stream").empty() == address.option("list").empty())
        return bad("its URL needs either ?stream=KEY or ?list=KEY");
      if (address.option("pushed", "left") != "left" && address.option("pushed") != "right")
        return bad("pushed must be left or right");
      return parse_duration(address.option("lease", "1s"), "lease").map([](const auto&) {});
  }
  const int port = address.port(1, 1);
  return port < 1 || port > UINT16_MAX ? bad("its URL needs one host, and a port from 1 to 65535")
                                       : Result<void>{};
}

Result<Address> parse(std::string_view url, Address::Options more) {
  const std::size_t end = url.find("://");
  Address address{.scheme = absl::AsciiStrToLower(std::string(url.substr(0, end)))};
  const auto* scheme = std::ranges::find(kSchemes, address.scheme, &Scheme::name);
  if (end == std::string_view::npos || scheme == kSchemes.end()) {
    return bad(fmt::format("its URL must start with kafka://, amqp://, mqtt:// or redis://{}",
                           end == std::string_view::npos ? "" : ", not " + in_quotes(address.scheme)));
  }
  address.broker = scheme->broker;
  address.tls = scheme->tls;
  if (auto split = split_url(url.substr(end + 3), address); !split) return refuse(split.error());
  more.merge(address.options);
  address.options = std::move(more);
  if (const auto file = address.options.extract("password_file")) {
    const Result<std::string> password = files::load_file(file.mapped());
    if (!password) return bad("password_file: " + password.error().message);
    address.options["password"] = files::trimmed(*password);
  }
  return address;
}

Result<Address> checked_with(const Address& address, std::string_view own_options) {
  return check_origin(address).and_then([&] { return check_options(address, own_options); }).map([&] {
    return address;
  });
}

}  // namespace

Result<Address> Address::of(std::string_view url, Options more) {
  return parse(url, std::move(more)).and_then([](const Address& address) {
    return checked_with(address, kOwnOptions.at(static_cast<std::size_t>(address.broker)));
  });
}

Result<Address> Address::for_publishing(std::string_view url) {
  const std::string scheme = absl::AsciiStrToLower(std::string(url.substr(0, url.find("://"))));
  if (scheme != "mqtt" && scheme != "mqtts") return bad("its URL must start with mqtt:// or mqtts://");
  return parse(url, {}).and_then([](Address address) -> Result<Address> {
    while (address.path.ends_with('/')) address.path.pop_back();
    if (address.path.empty()) address.path = "headcount";
    if ((address.path + address.option("discovery")).find_first_of("+#") != std::string::npos)
      return bad("a topic to publish to holds no + or #");
    return checked_with(address, "client_id discovery");
  });
}

std::string Address::option(std::string_view key, std::string_view otherwise) const {
  const auto found = options.find(key);
  return found == options.end() || found->second.empty() ? std::string(otherwise) : found->second;
}

std::string Address::shown() const {
  std::string url = fmt::format("{}://{}{}{}", scheme, hosts, path.empty() ? "" : "/", path);
  char before = '?';
  for (const char* key : {"queue", "stream", "list", "group", "site"}) {
    if (!option(key).empty()) url += fmt::format("{}{}={}", std::exchange(before, '&'), key, option(key));
  }
  return printable(url);
}

std::string Address::group() const {
  return option("group", site() == "default" ? "headcount" : "headcount-" + site());
}

std::string Address::host() const {
  if (hosts.starts_with('[')) return hosts.substr(1, hosts.find(']') - 1);
  return hosts.substr(0, hosts.find(':'));
}

int Address::port(int plain, int encrypted) const {
  const std::size_t colon = hosts.find(':', hosts.starts_with('[') ? hosts.find(']') : 0);
  if (colon == std::string::npos) return tls ? encrypted : plain;
  int number = 0;
  return absl::SimpleAtoi(hosts.substr(colon + 1), &number) ? number : 0;
}

}  // namespace headcount::sources
