#include "routing/links.hpp"

#include <algorithm>

namespace redkit {
namespace {

// For each server.
constexpr std::size_t kMostOwnLinks = 512;
constexpr std::ptrdiff_t kMostIdleLinks = 32;

}  // namespace

Link& Links::shared(const Address& server) {
  std::shared_ptr<Link>& link = servers_[server].shared;
  if (!link) link = std::make_shared<Link>(loop_, server, owner_);
  return *link;
}

Link* Links::idle_own(const Address& server) {
  auto& own = servers_[server].own;
  if (const auto idle = std::ranges::find_if(own, &Link::is_idle); idle != own.end()) return idle->get();
  if (own.size() == kMostOwnLinks) return nullptr;
  return own.emplace_back(std::make_shared<Link>(loop_, server, owner_)).get();
}

bool Links::has_open_shared(const Address& server) const {
  const auto found = servers_.find(server);
  return found != servers_.end() && found->second.shared && found->second.shared->is_open();
}

void Links::give_back(Link& link) {
  if (link.is_retired() || !link.is_idle()) return;
  auto& own = servers_[link.address()].own;
  if (std::ranges::count_if(own, &Link::is_idle) <= kMostIdleLinks) return;
  link.retire();
  retired_.push_back(link.shared_from_this());
  std::erase(own, retired_.back());
}

bool Links::forget(const Link& link) {
  const auto is_it = [&](const std::shared_ptr<Link>& one) { return one.get() == &link; };
  if (std::erase_if(retired_, is_it) > 0) return false;
  Server& server = servers_[link.address()];
  if (std::erase_if(server.own, is_it) > 0) return false;
  server.shared.reset();
  return true;
}

void Links::retire(const Address& server) {
  auto found = servers_.extract(server);
  if (!found) return;
  auto& [shared, links] = found.mapped();
  if (shared) links.push_back(std::move(shared));
  for (std::shared_ptr<Link>& link : links) retired_.emplace_back(std::move(link))->retire();
}

void Links::retire_all_but(const std::vector<Address>& servers) {
  for (auto next = servers_.begin(); next != servers_.end();) {
    const Address server = next++->first;
    if (std::ranges::count(servers, server) == 0) retire(server);
  }
}

}  // namespace redkit
