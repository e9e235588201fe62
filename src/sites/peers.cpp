#include "sites/peers.hpp"

#include <fmt/format.h>

#include <redkit/lock.hpp>
#include <sstream>

#include "formats/ids.hpp"
#include "sites/redis_needs.hpp"

namespace headcount {
namespace {

/// How long the work of a node that has died stays undone.
constexpr std::chrono::seconds kLease{3};
constexpr std::string_view kNewsChannel = "news";

std::shared_ptr<void> in_redis(const redkit::Client& client,
                               const std::function<std::shared_ptr<void>()>& work) {
  try {
    return work();
  } catch (const redkit::Error& error) {
    throw_explained(error, client);
  }
}

}  // namespace

Peers::Peers(const redkit::Client& client, std::string name)
    : client_(client),
      name_(std::move(name)),
      sender_(new_trace_id()),
      election_(client, "leader", {.candidate = name_, .lease = kLease}) {}

std::shared_ptr<void> Peers::claim(const std::string& job) {
  return in_redis(client_, [&]() -> std::shared_ptr<void> {
    redkit::Attempt hold = redkit::Lock(client_, job, {.lease = kLease, .label = name_}).try_acquire();
    return hold ? std::make_shared<redkit::Hold>(*std::move(hold)) : nullptr;
  });
}

void Peers::announce(News news) const {
  std::string message = sender_;
  for (const auto& [site, position] : news)
    fmt::format_to(std::back_inserter(message), " {} {}", site, position);
  client_.call_async(redkit::Command("PUBLISH", client_.prefix() + std::string(kNewsChannel), message),
                     [](const redkit::Reply&) {});
}

std::shared_ptr<void> Peers::listen(std::function<void(News)> heard) {
  const auto on_message = [own = sender_, tell = std::move(heard)](const redkit::Message& message) {
    if (message.payload.starts_with(own)) return;
    std::istringstream in(message.payload);
    in.ignore(std::ssize(own));
    std::vector<std::pair<SiteKey, Position>> news;
    for (std::pair<SiteKey, Position> item; in >> item.first >> item.second;) news.push_back(item);
    tell(news);
  };
  return in_redis(client_, [&] {
    return std::make_shared<redkit::Subscription>(client_.subscribe(kNewsChannel, {on_message}));
  });
}

}  // namespace headcount
