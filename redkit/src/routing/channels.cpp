#include "routing/channels.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/clock.hpp"
#include "base/keys.hpp"

namespace redkit {
namespace {

constexpr Duration kReconnectPause{50};

}  // namespace

Channels::Channels(Loop& loop, Discovery& discovery)
    : loop_(loop),
      discovery_(discovery),
      turn_(random_below(kSlots)),
      reconnect_(loop, [this] { connect(); }) {
  discovery.observers().emplace_back([this](Discovery::News news) {
    if (news == Discovery::News::failed && !conversation_) tell_all(discovery_.fault());
    if (conversation_ && std::ranges::count(discovery_.topology().primaries(), conversation_->address()) == 0)
      conversation_.reset();
    connect();
  });
}

void Channels::add(std::uint64_t id, const Topic& topic, Listener listener) {
  topics_[topic].emplace(id, std::move(listener));
  conversation_ && conversation_->is_open() ? subscribe(id, topic) : connect();
}

void Channels::remove(std::uint64_t id, const Topic& topic) {
  topics_[topic].erase(id);
  if (!topics_[topic].empty()) return;
  topics_.erase(topic);
  if (conversation_ && conversation_->is_open())
    conversation_->ask(Command(topic.is_pattern ? "PUNSUBSCRIBE" : "UNSUBSCRIBE", topic.name));
}

void Channels::connect() {
  if (conversation_ || topics_.empty()) return;
  if (!discovery_.is_current()) return discovery_.refresh();
  const auto opened = [this](const Connection::Hello&) {
    for (const auto& [topic, listeners] : topics_) {
      for (const auto& [id, listener] : listeners) subscribe(id, topic);
    }
  };
  const auto closed = [this](const Fault& fault) {
    tell_all(fault);
    const Address server = conversation_->address();
    conversation_.reset();
    ++turn_;
    discovery_.closed(server, fault);
    discovery_.refresh();
    reconnect_.set(after(kReconnectPause));
  };
  const std::vector<Address>& primaries = discovery_.topology().primaries();
  conversation_.emplace(loop_, primaries[turn_ % primaries.size()], Connection::Peer::server,
                        Conversation::Events{opened, [this](const Reply& push) { deliver(push); }, closed});
}

void Channels::subscribe(std::uint64_t id, const Topic& topic) {
  const auto answered = [this, id, topic](const Reply& reply) {
    if (reply.failure().starts_with("BUSY")) {
      conversation_.reset();
      return reconnect_.set(after(kReconnectPause));
    }
    const auto found = topics_.find(topic);
    if (found != topics_.end() && found->second.contains(id)) found->second.at(id).answered(reply);
  };
  conversation_->ask(Command(topic.is_pattern ? "PSUBSCRIBE" : "SUBSCRIBE", topic.name), answered);
}

/// A push is: message, channel, payload; or pmessage, pattern, channel, payload.
void Channels::deliver(const Reply& push) const {
  const std::vector<Reply>& parts = push.array();
  if (std::ranges::any_of(parts, [](const Reply& part) { return part.kind() != Reply::Kind::string; }))
    return;
  const auto found = topics_.find({parts.size() == 4, parts[1].string()});
  if (found == topics_.end()) return;
  for (const auto& [id, listener] : found->second)
    listener.heard(parts.end()[-2].string(), parts.back().string());
}

void Channels::tell_all(const Fault& fault) const {
  if (!fault.lasting) return;
  for (const auto& [topic, listeners] : topics_) {
    for (const auto& [id, listener] : listeners) listener.answered(fault.reply);
  }
}

}  // namespace redkit
