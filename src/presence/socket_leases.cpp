#include "presence/socket_leases.hpp"

#include <algorithm>

namespace headcount {
namespace {

constexpr std::chrono::seconds kRetry{1};

}  // namespace

void SocketLeases::schedule(const Key& key, Seat& seat, Instant time) {
  if (time >= seat.due) return;
  due_.erase({seat.due, key});
  due_.emplace(seat.due = time, key);
}

const SocketLeases::Stay* SocketLeases::own_stay(const Seat& seat) const {
  const auto* found = std::ranges::find(seat.stays, node_, &Stay::node);
  return found == seat.stays.end() ? nullptr : found;
}

void SocketLeases::join(const Key& key, const std::string& data, std::shared_ptr<void> token, Instant now) {
  Seat& seat = seats_[key];
  ++seat.sockets;
  if (token) seat.token = std::move(token);
  seat.needs_in |= !own_stay(seat);
  set_data(key, data, now);
}

void SocketLeases::set_data(const Key& key, const std::string& data, Instant now) {
  Seat& seat = seats_.at(key);
  // Another `in` is how the other nodes learn of new data.
  seat.needs_in |= std::exchange(seat.data, data) != data;
  if (seat.needs_in) schedule(key, seat, now);
}

void SocketLeases::leave(const Key& key, Instant connected_until, Duration grace, Instant now) {
  Seat& seat = seats_.at(key);
  seat.connected_until = std::max(seat.connected_until, connected_until);
  if (--seat.sockets > 0) return;
  seat.leaves_at = now + grace;
  schedule(key, seat, seat.leaves_at);
}

void SocketLeases::note(const LeaseChange& change, const std::string& data, Instant now) {
  const Key key(change.zone_id, change.person_id);
  const NodeId node = change.lease.node();
  Seat& seat = seats_[key];
  const std::size_t before = seat.stays.size();
  if (const auto* old = std::ranges::find(seat.stays, node, &Stay::node); old != seat.stays.end())
    seat.stays.erase(old);
  if (change.kind == LeaseChange::Kind::began) {
    seat.stays.push_back({node, change.time});
    if (node != node_ && seat.sockets == 0) seat.data = data;
  }
  if (node != node_) {
    stays_of_others_[node] += seat.stays.size() - before;
    if (stays_of_others_[node] == 0) stays_of_others_.erase(node);
  }
  schedule(key, seat, now);
}

SocketLeases::Decisions SocketLeases::decide(Instant now, const DownSince& down_since, bool closing) {
  constexpr std::size_t kMost = 10'000;
  const auto is_down = [&](const auto& entry) { return down_since(entry.first).has_value(); };
  if (closing || (std::chrono::abs(now - others_reviewed_) >= kRetry &&
                  std::ranges::any_of(stays_of_others_, is_down))) {
    others_reviewed_ = now;
    for (auto& [key, seat] : seats_) {
      if (closing || seat.stays.size() > (own_stay(seat) ? 1 : 0)) schedule(key, seat, now);
    }
  }
  Decisions decisions;
  while (has_due(now) && (closing || decisions.passes.size() < kMost)) {
    const Key key = std::move(due_.extract(due_.begin()).value().second);
    Seat& seat = seats_.at(key);
    seat.due = kNever;
    decide(key, seat, now, down_since, closing, decisions);
    if (seat.sockets > 0 || own_stay(seat) || seat.due < kNever) continue;
    seat.token.reset();
    if (std::exchange(seat.shared_data, false)) decisions.data.emplace_back(key, "");
    if (seat.stays.empty()) seats_.erase(key);
  }
  return decisions;
}

void SocketLeases::decide(const Key& key, Seat& seat, Instant now, const DownSince& down_since, bool closing,
                          Decisions& decisions) {
  const auto write = [&](NodeId node, Direction direction, std::optional<Instant> time = std::nullopt) {
    decisions.passes.push_back(Lease::of_socket(node).pass(key.first, key.second, direction, time));
    schedule(key, seat, now + kRetry);
  };
  // A person who has come back on another node keeps their visit only if the old lease ends after that.
  const auto end = [&](const Stay& stay, Instant last_alive) {
    const auto goes_on = [&](const Stay& other) {
      return other.node != stay.node && (other.node == node_ || !down_since(other.node));
    };
    write(stay.node, Direction::out,
          std::ranges::any_of(seat.stays, goes_on)
              ? std::nullopt
              : std::optional(std::max(last_alive, stay.since + kMoment)));
  };

  const Stay* own = own_stay(seat);
  if (const bool asked = std::exchange(seat.needs_in, false); asked || (seat.sockets > 0 && !own)) {
    if (!seat.data.empty() || seat.shared_data) decisions.data.emplace_back(key, seat.data);
    seat.shared_data = !seat.data.empty();
    write(node_, Direction::in);
    // The person may have come from a node that is down, or that is giving them their grace. If that node
    // still has a socket of theirs, it takes its lease again, and takes over nothing.
    for (const Stay& stay : seat.stays) {
      if (asked && !own) write(stay.node, Direction::out);
    }
    return;
  }
  if (own && seat.sockets == 0) {
    if (now < seat.leaves_at && !closing) return schedule(key, seat, seat.leaves_at);
    // A lease that no socket asked for, such as an erased person's, ends now.
    return end(*own, seat.connected_until == kMinTime ? now : seat.connected_until);
  }
  const bool is_back = std::ranges::any_of(
      seat.stays, [&](const Stay& stay) { return stay.node == node_ || !down_since(stay.node); });
  for (const Stay& stay : seat.stays) {
    const std::optional<Instant> down = stay.node == node_ ? std::nullopt : down_since(stay.node);
    if (!down) continue;
    const Instant last_alive = std::max(*down, stay.since);
    if (now - last_alive >= (is_back ? kNodeSuspect : kNodeDead)) end(stay, last_alive);
  }
}

bool SocketLeases::holds(const Key& key) const {
  const auto seat = seats_.find(key);
  return seat != seats_.end() && own_stay(seat->second) != nullptr;
}

std::string_view SocketLeases::data_of(const Key& key) const {
  const auto seat = seats_.find(key);
  return seat == seats_.end() ? std::string_view() : seat->second.data;
}

std::vector<std::pair<SocketLeases::Key, std::string>> SocketLeases::own_data() const {
  std::vector<std::pair<Key, std::string>> all;
  for (const auto& [key, seat] : seats_) {
    if (seat.shared_data) all.emplace_back(key, seat.data);
  }
  return all;
}

}  // namespace headcount
