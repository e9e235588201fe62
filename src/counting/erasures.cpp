#include "counting/erasures.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <openssl/evp.h>

#include <array>
#include <utility>

#include "counting/invariant.hpp"
#include "counting/limits.hpp"

namespace headcount {

std::string Erasures::hash_of(std::string_view secret, Hashed kind, std::string_view text) {
  // Looking the algorithm up takes longer than using it.
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  constexpr std::size_t kBytesKept = 16;
  const std::string input = (std::string(secret) + static_cast<char>(kind)).append(text);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  check_invariant(EVP_Digest(input.data(), input.size(), digest.data(), nullptr, sha256, nullptr) == 1,
                  "OpenSSL has SHA-256");
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), kBytesKept});
}

std::string Erasures::hash_of_other_id(std::string_view id) const {
  return hash_of(Hashed::other_id, absl::AsciiStrToLower(std::string(id)));
}

void Erasures::add(Tombstone tombstone) {
  if (tombstone.linked()) linked_aliases_.insert(tombstone.alias);
  if (tombstone.expires == kNever) {
    watched_until_ = std::max(watched_until_, tombstone.watched_until);
  } else {
    first_expiry_ = std::min(first_expiry_, tombstone.expires);
    last_expiry_ = std::max(last_expiry_, tombstone.expires);
  }
  std::string hash = tombstone.hash;
  tombstones_.emplace(std::move(hash), std::move(tombstone));
}

std::vector<Tombstone> Erasures::take_all() {
  std::vector<Tombstone> all;
  all.reserve(tombstones_.size());
  for (auto& [hash, tombstone] : tombstones_) all.push_back(std::move(tombstone));
  *this = Erasures(secret_);
  return all;
}

void Erasures::sweep(const TombstoneSweep& sweep) {
  for (Tombstone& tombstone : take_all()) {
    if (sweep.unlinked.contains(tombstone.alias))
      tombstone = {tombstone.hash, tombstone.covered, sweep.now + kMaxLead};
    if (tombstone.expires > sweep.now) add(std::move(tombstone));
  }
}

void Erasures::turn_back(Instant now) {
  for (Tombstone& tombstone : take_all()) {
    if (tombstone.expires == kNever) tombstone.covered.to = std::min(tombstone.covered.to, now);
    add(std::move(tombstone));
  }
}

const Tombstone* Erasures::find(Hashed kind, std::string_view text, Instant time) const {
  const Tombstone* watching = nullptr;
  const auto [first, last] = tombstones_.equal_range(hash_of(kind, text));
  for (auto entry = first; entry != last; ++entry) {
    const Tombstone& tombstone = entry->second;
    if (tombstone.covered.contains(time)) return &tombstone;
    if (Window{tombstone.covered.to, tombstone.watched_until}.contains(time) &&
        (!watching || watching->covered.to < tombstone.covered.to))
      watching = &tombstone;
  }
  return watching;
}

}  // namespace headcount
