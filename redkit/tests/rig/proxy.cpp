#include "rig/proxy.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <utility>

namespace redkit::test {
namespace {

void hang_up(int& socket) {
  if (socket >= 0) close(std::exchange(socket, -1));
}

/// Closes the socket at its end.
std::string receive(int& socket) {
  if (socket < 0) return {};
  std::array<char, 1 << 16> bytes;
  const ssize_t size = recv(socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size == 0 || (size < 0 && errno != EAGAIN)) hang_up(socket);
  return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

void forward(std::string& bytes, int socket) {
  if (socket < 0) bytes.clear();
  if (bytes.empty()) return;
  bytes.erase(0, std::max<ssize_t>(send(socket, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL), 0));
}

}  // namespace

Proxy::Proxy(const Server& server) : target_(server.port()) {
  std::tie(listener_, port_) = listen_on_loopback();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Proxy::~Proxy() {
  thread_ = {};
  cut();
  close(listener_);
}

void Proxy::on_request(std::string text, Fault fault, When when) {
  const std::lock_guard lock(mutex_);
  trigger_ = std::move(text);
  fault_ = fault;
  when_ = when;
  struck_ = false;
}

bool Proxy::struck() {
  const std::lock_guard lock(mutex_);
  return struck_;
}

void Proxy::blackhole() {
  const std::lock_guard lock(mutex_);
  swallowing_ = true;
}

void Proxy::cut() {
  const std::lock_guard lock(mutex_);
  refusing_ = true;
  for (Pipe& pipe : pipes_) {
    // A socket that is being polled stays open after `close`.
    shutdown(pipe.client, SHUT_RDWR);
    hang_up(pipe.client);
    hang_up(pipe.server);
  }
  pipes_.clear();
}

void Proxy::restore() {
  const std::lock_guard lock(mutex_);
  swallowing_ = refusing_ = false;
  for (Pipe& pipe : pipes_) {
    pipe.holds_requests = pipe.holds_replies = false;
    if (pipe.damaged) hang_up(pipe.server);
  }
}

void Proxy::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::vector<pollfd> sockets{{listener_, POLLIN}};
    std::unique_lock lock(mutex_);
    for (const Pipe& pipe : pipes_)
      sockets.insert(sockets.end(), {{pipe.client, POLLIN}, {pipe.server, POLLIN}});
    lock.unlock();
    poll(sockets.data(), sockets.size(), 5);
    lock.lock();
    if (sockets[0].revents != 0) accept_one();
    std::erase_if(pipes_, [&](Pipe& pipe) {
      if (pump(pipe)) return false;
      hang_up(pipe.client);
      hang_up(pipe.server);
      return true;
    });
  }
}

void Proxy::accept_one() {
  Pipe pipe{accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC),
            socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const sockaddr_in server{
      .sin_family = AF_INET, .sin_port = htons(target_), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (refusing_ || connect(pipe.server, reinterpret_cast<const sockaddr*>(&server), sizeof server) != 0)
    hang_up(pipe.server);
  const int on = 1;
  for (const int each : {pipe.client, pipe.server})
    setsockopt(each, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  pipes_.push_back(pipe);
}

void Proxy::take_request(Pipe& pipe, std::string_view bytes) {
  pipe.dropped = refusing_;
  if (pipe.dropped) return;
  if (bytes.find("PING") == std::string_view::npos && std::exchange(pipe.answered, false)) ++round_trips_;
  if (!trigger_.empty() && bytes.find(trigger_) != std::string_view::npos && when_.skip-- == 0) {
    trigger_.clear();
    pipe.drops_reply = fault_ == Fault::drop_reply;
    pipe.holds_replies = fault_ == Fault::hold_reply;
    pipe.holds_requests = fault_ == Fault::hold_request;
    swallowing_ |= fault_ == Fault::swallow;
    pipe.dropped = fault_ == Fault::drop_request;
    refusing_ |= when_.for_good;
    struck_ = pipe.holds_requests || pipe.dropped || swallowing_;
  }
  pipe.damaged |= swallowing_;
  if (!pipe.damaged) pipe.requests += bytes;
}

bool Proxy::pump(Pipe& pipe) {
  if (const std::string bytes = receive(pipe.client); !bytes.empty()) take_request(pipe, bytes);
  if (pipe.dropped) return false;
  if (!pipe.holds_requests) forward(pipe.requests, pipe.server);
  if (const std::string bytes = receive(pipe.server); !bytes.empty()) {
    struck_ |= pipe.drops_reply || pipe.holds_replies;
    if (pipe.drops_reply) return false;
    pipe.answered = true;
    pipe.damaged |= swallowing_;
    if (!pipe.damaged) pipe.replies += bytes;
  }
  if (!pipe.holds_replies) forward(pipe.replies, pipe.client);
  const bool client_done = pipe.client < 0 && pipe.requests.empty();
  const bool server_done = pipe.server < 0 && pipe.replies.empty() && !swallowing_;
  return !client_done && !server_done;
}

}  // namespace redkit::test
