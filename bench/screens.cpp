// screens PORT SITE_PATH ZONES EVENTS_A_SECOND SECONDS opens a WebSocket on each of the empty zones
// screen-0, screen-1... and sends entries to them at a steady pace, one a request, with the key in
// HEADCOUNT_KEY. It prints as JSON how long they took to show.
//
// An entry's time runs from when it was due, so a server that holds up the sender gains nothing. Each is of
// a new person, so it is shown by the first message whose count has reached the one in its reply.

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <charconv>
#include <chrono>
#include <deque>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using namespace std::chrono_literals;
using boost::system::error_code;
using tcp = asio::ip::tcp;
using Socket = tcp::socket::rebind_executor<asio::io_context::executor_type>::other;
using Clock = std::chrono::steady_clock;

constexpr int kSenders = 64;
constexpr auto kPatience = 60s;

struct Plan {
  tcp::endpoint server;
  std::string site;
  std::string authorization;
  std::size_t zones;
  std::size_t rate;
  std::size_t seconds;
};

/// The first number of that name, which in the server's documents is the outermost.
std::int64_t number_after(std::string_view name, std::string_view json) {
  const std::size_t place = json.find(name);
  std::int64_t number = 0;
  if (place == std::string_view::npos ||
      std::from_chars(json.data() + place + name.size(), json.data() + json.size(), number).ec != std::errc{})
    throw std::runtime_error(fmt::format("there is no {} in {}", name, json));
  return number;
}

Socket connected(asio::io_context& context, const Plan& plan) {
  Socket socket(context.get_executor());
  socket.connect(plan.server);
  socket.set_option(tcp::no_delay(true));
  return socket;
}

class Screen {
 public:
  Screen(asio::io_context& context, const Plan& plan, std::size_t zone) : socket_(connected(context, plan)) {
    socket_.set_option(websocket::stream_base::decorator(
        [&plan](websocket::request_type& request) { request.set("Authorization", plan.authorization); }));
    socket_.handshake("127.0.0.1", fmt::format("{}/live?zone_id=screen-{}", plan.site, zone));
    socket_.read(buffer_);
    note();
    if (count() != 0) throw std::runtime_error("a zone is not empty at the start");
    read();
  }

  std::int64_t count() const { return messages_.back().count; }
  std::size_t updates() const { return messages_.size() - 1; }

  Clock::time_point reached(std::int64_t wanted) const {
    const auto first = std::ranges::lower_bound(messages_, wanted, {}, &Message::count);
    if (first == messages_.end()) throw std::runtime_error("a reply had a count that no message showed");
    return first->arrived;
  }

 private:
  struct Message {
    std::int64_t count;
    Clock::time_point arrived;
  };

  void note() {
    const std::string_view text(static_cast<const char*>(buffer_.data().data()), buffer_.size());
    const std::int64_t shown = number_after(R"("count":)", text);
    if (!messages_.empty() && shown < count()) throw std::runtime_error("a count fell, and nobody left");
    messages_.push_back({shown, Clock::now()});
    buffer_.clear();
  }

  void read() {
    socket_.async_read(buffer_, [this](error_code error, std::size_t) {
      if (error) throw std::runtime_error("a WebSocket ended: " + error.message());
      note();
      read();
    });
  }

  websocket::stream<Socket, false> socket_;
  boost::beast::flat_buffer buffer_;
  std::vector<Message> messages_;
};

class Run {
 public:
  explicit Run(Plan plan) : plan_(std::move(plan)), final_counts_(plan_.zones) {
    for (std::size_t zone = 0; zone < plan_.zones; ++zone) screens_.emplace_back(context_, plan_, zone);
    for (int number = 0; number < kSenders; ++number)
      free_.push_back(&senders_.emplace_back(Sender{connected(context_, plan_)}));
    std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed): every run sends the same.
    entries_.resize(plan_.rate * plan_.seconds);
    for (Entry& entry : entries_) ++final_counts_[entry.zone = chance() % plan_.zones];
  }

  void perform() {
    began_ = Clock::now();
    wall_began_ = std::chrono::system_clock::now();
    tick();
    context_.run();
  }

  void print() const {
    std::vector<double> waits;
    waits.reserve(entries_.size());
    for (std::size_t number = 0; number < entries_.size(); ++number) {
      const Entry& entry = entries_[number];
      const auto wait = screens_[entry.zone].reached(entry.count) - began_ - due(number);
      waits.push_back(std::chrono::duration<double, std::milli>(wait).count());
    }
    std::ranges::sort(waits);
    std::size_t updates = 0;
    for (const Screen& screen : screens_) updates += screen.updates();
    fmt::print(R"({{"messages": {}, "median_ms": {}, "p99_ms": {}, "worst_ms": {}}})", updates,
               waits[waits.size() / 2], waits[waits.size() * 99 / 100], waits.back());
  }

 private:
  struct Entry {
    std::size_t zone = 0;
    std::int64_t count = 0;
  };
  struct Sender {
    Socket socket;
    boost::beast::flat_buffer buffer;
    http::response<http::string_body> reply;
  };

  std::chrono::microseconds due(std::size_t number) const {
    return std::chrono::microseconds(number * 1'000'000 / plan_.rate);
  }

  bool all_shown() const {
    return answered_ == entries_.size() && std::ranges::equal(screens_, final_counts_, {}, &Screen::count);
  }

  void tick() {
    if (all_shown()) return context_.stop();
    if (Clock::now() > began_ + due(entries_.size()) + kPatience)
      throw std::runtime_error(fmt::format("not every entry was shown; {} were answered", answered_));
    send_what_is_due();
    timer_.expires_after(1ms);
    timer_.async_wait([this](error_code) { tick(); });
  }

  void send_what_is_due() {
    const auto elapsed = Clock::now() - began_;
    for (; sent_ < entries_.size() && !free_.empty() && due(sent_) <= elapsed; ++sent_) {
      send(*free_.back(), sent_);
      free_.pop_back();
    }
  }

  void send(Sender& sender, std::size_t number) {
    const auto time = wall_began_ + due(number);
    const std::string event = fmt::format(
        R"({{"timestamp":"{:%FT%T}.{:06}Z","person_id":"S2{:08}","zone_id":"screen-{}","direction":"in"}})",
        fmt::gmtime(std::chrono::system_clock::to_time_t(time)), time.time_since_epoch() % 1s / 1us, number,
        entries_[number].zone);
    const std::string request = fmt::format(
        "POST {}/events HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: {}\r\n"
        "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
        plan_.site, plan_.authorization, event.size(), event);
    asio::write(sender.socket, asio::buffer(request));
    sender.reply = {};
    http::async_read(sender.socket, sender.buffer, sender.reply,
                     [this, &sender, number](error_code error, std::size_t) {
                       if (error) throw std::runtime_error("a request got no reply: " + error.message());
                       answered(sender, entries_[number]);
                     });
  }

  void answered(Sender& sender, Entry& entry) {
    const std::string& reply = sender.reply.body();
    entry.count = number_after(R"("count":)", reply);
    if (number_after(R"("accepted":)", reply) != 1 || entry.count < 1)
      throw std::runtime_error("an entry was not counted: " + reply);
    ++answered_;
    free_.push_back(&sender);
    send_what_is_due();
  }

  Plan plan_;
  asio::io_context context_{1};
  asio::steady_timer timer_{context_};
  std::deque<Screen> screens_;
  std::deque<Sender> senders_;
  std::vector<Sender*> free_;
  std::vector<Entry> entries_;
  std::vector<std::int64_t> final_counts_;
  std::size_t sent_ = 0;
  std::size_t answered_ = 0;
  Clock::time_point began_;
  std::chrono::system_clock::time_point wall_began_;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const char* key = std::getenv("HEADCOUNT_KEY");
  if (arguments.size() != 6 || key == nullptr)
    throw std::invalid_argument(
        "usage: HEADCOUNT_KEY=KEY screens PORT SITE_PATH ZONES EVENTS_A_SECOND SECONDS");
  const Plan plan{
      .server = {asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(std::stoi(arguments[1]))},
      .site = arguments[2],
      .authorization = fmt::format("Bearer {}", key),
      .zones = std::stoul(arguments[3]),
      .rate = std::stoul(arguments[4]),
      .seconds = std::stoul(arguments[5])};
  if (plan.zones == 0 || plan.rate == 0 || plan.seconds == 0) throw std::invalid_argument("a number is 0");
  Run run(plan);
  run.perform();
  run.print();
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
