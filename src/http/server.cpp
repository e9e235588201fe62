#include "http/server.hpp"

#include <fmt/core.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <charconv>
#include <deque>
#include <future>
#include <thread>

#include "http/loop.hpp"
#include "log/log.hpp"

namespace headcount::http {
namespace {

using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;

tcp::endpoint endpoint_of(const std::string& address, asio::io_context& context) {
  const std::size_t colon = address.rfind(':');
  const std::string_view digits = std::string_view(address).substr(colon + 1);
  std::string host = colon == std::string::npos ? "" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc{} || end != digits.end())
    throw std::runtime_error("it is not HOST:PORT, such as 127.0.0.1:8080");
  return *tcp::resolver(context).resolve(host.empty() ? "127.0.0.1" : host, std::to_string(port)).begin();
}

/// A loop on its thread, which ends once the loop is stopping and has no connection left.
class Runner {
 public:
  Loop loop;

  void start(Handler handler) {
    loop.handler = std::move(handler);
    sweep();
    thread_ = std::jthread([this] { loop.context.run(); });
  }

  void wind_down() {
    asio::post(loop.context, [this] {
      loop.stopping = true;
      for (const std::shared_ptr<Peer>& peer : std::vector(loop.peers.begin(), loop.peers.end()))
        peer->wind_down();
      timer_.cancel();
    });
  }

  void join() { thread_ = {}; }

 private:
  void sweep() {
    const Steady::time_point now = Steady::now();
    for (const std::shared_ptr<Peer>& peer : std::vector(loop.peers.begin(), loop.peers.end())) {
      if (peer->deadline < now) peer->drop();
    }
    if (loop.stopping && loop.peers.empty()) return loop.context.stop();
    timer_.expires_after(loop.stopping ? 10ms : 1000ms);
    timer_.async_wait([this](error_code) { sweep(); });
  }

  asio::steady_timer timer_{loop.context};
  std::jthread thread_;
};

}  // namespace

struct Server::Parts {
  // Half the cores, since the writer and history need the rest.
  std::deque<Runner> runners{std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U)};
  asio::io_context& first = runners.front().loop.context;
  tcp::acceptor acceptor{first};
  asio::steady_timer back_off{first};
  std::size_t accepted = 0;
  bool running = false;

  void accept() {
    Loop& loop = runners[accepted++ % runners.size()].loop;
    acceptor.async_accept(loop.context.get_executor(), [this, &loop](error_code error, Socket socket) {
      if (!error) {
        std::ignore = socket.set_option(tcp::no_delay(true), error);
        asio::post(loop.context,
                   [&loop, open = std::move(socket)]() mutable { serve_http(loop, std::move(open)); });
        if (acceptor.is_open()) accept();
      } else if (acceptor.is_open()) {
        // Mostly for want of file descriptors, which trying again at once would not bring.
        log::warn("cannot accept a connection: " + error.message());
        back_off.expires_after(100ms);
        back_off.async_wait([this](error_code) { accept(); });
      }
    });
  }
};

Server::Server(const std::string& address) : parts_(std::make_unique<Parts>()) {
  const auto refusal = [&](std::string_view cause) {
    return std::runtime_error(fmt::format("cannot listen on {}: {}", address, cause));
  };
  try {
    parts_->acceptor = tcp::acceptor(parts_->first, endpoint_of(address, parts_->first));
  } catch (const boost::system::system_error& error) {
    throw refusal(error.code().message());
  } catch (const std::runtime_error& error) {
    throw refusal(error.what());
  }
}

Server::~Server() { stop(); }

std::string Server::address() const {
  const tcp::endpoint endpoint = parts_->acceptor.local_endpoint();
  const std::string host = endpoint.address().to_string();
  return fmt::format("http://{}:{}", endpoint.address().is_v6() ? "[" + host + "]" : host, endpoint.port());
}

void Server::start(const Handler& handler) {
  parts_->running = true;
  parts_->accept();
  for (Runner& runner : parts_->runners) runner.start(handler);
}

void Server::stop() {
  if (!std::exchange(parts_->running, false)) return;
  std::promise<void> closed;
  asio::post(parts_->first, [&] {
    parts_->acceptor.close();
    closed.set_value();
  });
  closed.get_future().wait();
  for (Runner& runner : parts_->runners) runner.wind_down();
  for (Runner& runner : parts_->runners) runner.join();
}

}  // namespace headcount::http
