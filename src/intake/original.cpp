#include "intake/original.hpp"

#include "counting/bytes.hpp"

namespace headcount {
namespace {

constexpr std::uint64_t kFormat = 1;

}  // namespace

std::string pack_original(const Delivery& delivery, std::span<const std::size_t> entries,
                          const std::string& profile, Instant received) {
  ByteWriter out;
  out.number(kFormat);
  out.text(profile);
  out.text(delivery.payload);
  out.text(delivery.identity);
  out.instant(received);
  out.number(entries.size());
  for (const std::size_t entry : entries) out.number(entry);
  out.text(delivery.envelope.topic);
  for (const auto& [name, value] : delivery.envelope.query) {
    out.text(name);
    out.text(value);
  }
  return out.take();
}

std::pair<Delivery, std::string> unpack_original(std::string_view bytes) {
  ByteReader in(bytes);
  in.expect_format(kFormat);
  std::string profile(in.text());
  Delivery delivery;
  delivery.payload = in.text();
  delivery.identity = in.text();
  delivery.received = in.instant();
  delivery.only_entries.resize(in.length());
  for (std::size_t& entry : delivery.only_entries) entry = in.number();
  delivery.envelope.topic = in.text();
  while (!in.done()) {
    const std::string_view name = in.text();
    delivery.envelope.query.emplace_back(name, in.text());
  }
  return {std::move(delivery), std::move(profile)};
}

}  // namespace headcount
