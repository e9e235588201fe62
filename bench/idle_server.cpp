// idle_server PORT answers every request with the same few bytes. It is what Beast costs when used in the
// usual way, on as many threads as headcount has for the network.

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <cstdio>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <thread>

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using tcp = asio::ip::tcp;
using Socket = tcp::socket::rebind_executor<asio::io_context::executor_type>::other;

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  explicit Connection(Socket socket) : socket_(std::move(socket)) {
    socket_.set_option(tcp::no_delay(true));
    reply_.set(http::field::content_type, "application/json");
    reply_.prepare_payload();
  }

  void read() {
    request_ = {};
    http::async_read(socket_, buffer_, request_, [self = shared_from_this()](error_code error, std::size_t) {
      if (!error) self->answer();
    });
  }

 private:
  void answer() {
    http::async_write(socket_, reply_, [self = shared_from_this()](error_code error, std::size_t) {
      if (!error) self->read();
    });
  }

  Socket socket_;
  boost::beast::flat_buffer buffer_;
  http::request<http::empty_body> request_;
  http::response<http::string_body> reply_{http::status::ok, 11, R"({"count":0})"};
};

struct Loop {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> work{context.get_executor()};
  std::jthread thread{[this] { context.run(); }};

  ~Loop() { context.stop(); }
};

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 2) throw std::invalid_argument("usage: idle_server PORT");
  std::deque<Loop> loops(std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U));
  asio::io_context context;
  tcp::acceptor acceptor(
      context, {asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(std::stoi(arguments[1]))});
  for (std::size_t accepted = 0;; ++accepted) {
    const auto executor = loops[accepted % loops.size()].context.get_executor();
    asio::post(executor, [peer = std::make_shared<Connection>(acceptor.accept(executor))] { peer->read(); });
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
