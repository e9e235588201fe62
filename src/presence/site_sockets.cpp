// The part of SitePresence that sockets call.

#include <fmt/format.h>

#include "presence/site_presence.hpp"

namespace headcount {
namespace {

void add_error(Participant& socket, const Problem& problem, const std::string& zone_id) {
  // For a client that sends and never reads.
  if (constexpr std::size_t kMostBytes = 32 << 10; socket.errors.size() > kMostBytes) return;
  if (!socket.errors.empty()) socket.errors += ',';
  socket.errors +=
      to_text({{"code", problem.code}, {"message", problem.message}, {"zone_id", text_or_null(zone_id)}});
}

}  // namespace

void SitePresence::join(Participant& socket, const std::string& zone_id, std::size_t most) {
  MutexLock lock(sockets_mutex_);
  if (socket.erased || std::ranges::count(socket.views, zone_id, &Rooms::View::zone_id) > 0) return;
  if (socket.views.size() >= most)
    return add_error(socket, {"too_many_zones", fmt::format("a socket is in at most {} zones", most)},
                     zone_id);
  socket.views.push_back({zone_id});
  ++views_;
  rooms_.watch(zone_id, &socket);
  seats_.join({zone_id, socket.person_id}, socket.data, socket.allowance, stores_.now());
  lock.unlock();
  wants_step_();
}

void SitePresence::leave_locked(Participant& socket, const std::string& zone_id) {
  if (std::ranges::count(socket.views, zone_id, &Rooms::View::zone_id) == 0) return;
  const Instant now = stores_.now();
  rooms_.stop_watching(zone_id, &socket);
  seats_.leave({zone_id, socket.person_id}, now, {}, now);
  std::erase_if(socket.views, [&](const Rooms::View& view) { return view.zone_id == zone_id; });
  --views_;
  wants_step_();
}

void SitePresence::leave(Participant& socket, const std::string& zone_id) {
  const MutexLock lock(sockets_mutex_);
  leave_locked(socket, zone_id);
}

void SitePresence::drop_erased() {
  const SharedRulebook rulebook = site_->state()->head.rulebook;
  const SharedRulebook before = std::exchange(screened_, rulebook);
  const Erasures& erasures = rulebook->erasures();
  if (erasures.watched_until() == kMinTime || (before && &before->erasures() == &erasures)) return;
  for (Participant* socket : rooms_.all_watchers()) {
    const Tombstone* tombstone = erasures.find(Hashed::person, socket->person_id, socket->connected);
    if (!tombstone || !tombstone->covered.contains(socket->connected)) continue;
    // A new `in` would store the id again, at the very time at which its alias leaves.
    socket->erased = true;
    for (const Rooms::View& view : std::vector(socket->views)) leave_locked(*socket, view.zone_id);
    if (socket->wake) std::exchange(socket->wake, nullptr)();
  }
}

void SitePresence::update(Participant& socket, std::string data, bool sees_members,
                          const std::function<bool(const std::string&)>& may_stay) {
  const MutexLock lock(sockets_mutex_);
  const bool new_data = std::exchange(socket.data, std::move(data)) != socket.data;
  socket.sees_members = sees_members;
  for (const Rooms::View& view : std::vector(socket.views)) {
    if (!may_stay(view.zone_id)) {
      leave_locked(socket, view.zone_id);
      add_error(socket, {"forbidden", "the socket may no longer be in that zone"}, view.zone_id);
    } else if (new_data) {
      seats_.set_data({view.zone_id, socket.person_id}, socket.data, stores_.now());
    }
  }
}

void SitePresence::disconnect(Participant& socket, Instant connected_until, bool server_stops) {
  const MutexLock lock(sockets_mutex_);
  for (const Rooms::View& view : std::exchange(socket.views, {})) {
    rooms_.stop_watching(view.zone_id, &socket);
    if (!server_stops)
      seats_.leave({view.zone_id, socket.person_id}, connected_until, SocketLeases::kGrace, stores_.now());
    --views_;
  }
}

void SitePresence::report(Participant& socket, const Problem& problem, const std::string& zone_id) {
  const MutexLock lock(sockets_mutex_);
  add_error(socket, problem, zone_id);
}

void SitePresence::refuse_sockets(const Event& pass, const Problem& problem) {
  const Pass& refused = std::get<Pass>(pass.what);
  if (refused.direction != Direction::in || is_heartbeat_session(refused.session_id)) return;
  const MutexLock lock(sockets_mutex_);
  for (Participant* socket : rooms_.watchers_of(pass.zone_id)) {
    if (socket->person_id != refused.id) continue;
    leave_locked(*socket, pass.zone_id);
    add_error(*socket, problem, pass.zone_id);
    if (socket->wake) std::exchange(socket->wake, nullptr)();
  }
}

std::optional<std::string> SitePresence::next_message(Participant& socket, std::function<void()> wake) {
  constexpr std::string_view kStart = R"({"zones":[)";
  // The other zones go into the next message.
  constexpr std::size_t kFullBytes = std::size_t{256} << 10;
  std::string message;
  message.reserve(256);
  message = kStart;
  const MutexLock lock(sockets_mutex_);
  const Rooms::DataOf data_of =
      [&](const std::string& zone_id, const std::string& person_id)
          ABSL_EXCLUSIVE_LOCKS_REQUIRED(sockets_mutex_) { return seats_.data_of({zone_id, person_id}); };
  for (Rooms::View& view : socket.views) {
    // A zone's first news has the socket's own person in it.
    if (message.size() > kFullBytes || (!view.count && !seats_.holds({view.zone_id, socket.person_id})))
      continue;
    if (rooms_.write_news(message, view, socket.sees_members, data_of)) message += ',';
  }
  socket.wake = std::move(wake);
  if (message.size() > kFullBytes) socket.wake();
  if (message.size() == kStart.size() && socket.errors.empty()) return std::nullopt;
  if (message.ends_with(',')) message.pop_back();
  return message.append(R"(],"errors":[)").append(std::exchange(socket.errors, {})).append("]}");
}

}  // namespace headcount
