#include "api/access/keyring.hpp"

#include <map>

namespace headcount {

Keyring::Keyring(const KeyStore& store, std::function<void()> changed)
    : store_(store), changed_(std::move(changed)) {
  refresh();
}

SharedCredential Keyring::find(const std::string& hash, Instant now) const {
  const MutexLock lock(mutex_);
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end() || (found->second->ticket && found->second->ticket->expires <= now))
    return nullptr;
  return found->second;
}

SharedCredential Keyring::named(const std::string& name) const {
  const MutexLock lock(mutex_);
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

void Keyring::refresh() {
  const MutexLock alone(refresh_mutex_);
  if (store_.version() == version_) return;
  const KeyStore::Contents contents = store_.contents();
  decltype(by_hash_) fresh, names;
  std::map<std::int64_t, const Key*> good;
  for (const Key& key : contents.keys) {
    if (key.revoked) continue;
    good[key.id] = &key;
    names[key.name] = fresh[key.hash] = std::make_shared<const Credential>(Credential{key});
  }
  for (const Ticket& ticket : contents.tickets) {
    if (good.contains(ticket.key))
      fresh[ticket.hash] = std::make_shared<const Credential>(Credential{*good[ticket.key], ticket});
  }
  {
    const MutexLock lock(mutex_);
    by_hash_.swap(fresh);
    by_name_.swap(names);
  }
  if (!contents.keys.empty()) locked_ = true;
  version_ = contents.version;
  changed_();
}

}  // namespace headcount
