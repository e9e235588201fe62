// members PORT SITE_PATH TOKENS_FILE ROOMS JOINS_A_SECOND SECONDS opens a presence socket with each line of
// the file, which are the tokens of user-0, user-1..., and spreads them over room-0, room-1... For SECONDS,
// which may be 0, the sockets then take turns to leave their room and join a random other one, at a steady
// pace. Once every socket's list of members is right, it prints one line of JSON, and holds them until it is
// killed.
//
// A join is timed at each other member of the room, from when it was due, so a server that holds up the
// sender gains nothing. A member is left out if it or the joiner is due to move on within kShortestOverlap,
// since the server need not tell of what is over. A member that is never told counts as waiting until the
// end.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket.hpp>
#include <boost/json.hpp>
#include <chrono>
#include <deque>
#include <fstream>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace {

namespace asio = boost::asio;
namespace json = boost::json;
namespace websocket = boost::beast::websocket;
using namespace std::chrono_literals;
using boost::system::error_code;
using tcp = asio::ip::tcp;
using Socket = tcp::socket::rebind_executor<asio::io_context::executor_type>::other;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kHandshakesAtOnce = 64;
constexpr auto kShortestOverlap = 1s;
constexpr auto kPatience = 60s;

struct Plan {
  tcp::endpoint server;
  std::string site;
  std::vector<std::string> tokens;
  std::size_t rooms;
  std::size_t rate;
  std::size_t seconds;
};

/// What all the sockets have received.
struct Tally {
  std::size_t messages = 0;
  std::vector<Clock::duration> waits;
};

/// The 7 of "room-7" or "user-7".
std::size_t number_in(const json::value& id) {
  const std::string_view text = id.as_string();
  return std::stoul(std::string(text.substr(text.find('-') + 1)));
}

void check(error_code error) {
  if (error) throw std::runtime_error("a WebSocket failed: " + error.message());
}

/// One socket, and the list of members that a page would show for it.
class Member {
 public:
  struct Join {
    std::size_t person;
    std::size_t room;
    Clock::time_point due;
  };

  Member(asio::io_context& context, Tally& tally, std::size_t room)
      : socket_(context.get_executor()), tally_(tally), room_(room) {}

  std::size_t room() const { return room_; }
  bool shows(const std::vector<std::size_t>& people) const {
    return std::ranges::is_permutation(list_, people);
  }
  void await(const Join& join) { awaited_.push_back(join); }
  const std::vector<Join>& awaited() const { return awaited_; }

  void connect(const Plan& plan, const std::string& token, const std::function<void()>& then) {
    socket_.next_layer().connect(plan.server);
    socket_.next_layer().set_option(tcp::no_delay(true));
    const std::string target = fmt::format("{}/presence?zone_id=room-{}&token={}", plan.site, room_, token);
    socket_.async_handshake("127.0.0.1", target, [this, then](error_code error) {
      check(error);
      read();
      then();
    });
  }

  void move_to(std::size_t room) {
    outbox_.push_back(fmt::format(R"({{"leave":"room-{}"}})", room_));
    outbox_.push_back(fmt::format(R"({{"join":"room-{}"}})", room));
    room_ = room;
    list_.clear();
    if (outbox_.size() == 2) write();
  }

 private:
  void write() {
    socket_.async_write(asio::buffer(outbox_.front()), [this](error_code error, std::size_t) {
      check(error);
      outbox_.pop_front();
      if (!outbox_.empty()) write();
    });
  }

  void read() {
    socket_.async_read(buffer_, [this](error_code error, std::size_t) {
      check(error);
      receive({static_cast<const char*>(buffer_.data().data()), buffer_.size()});
      buffer_.clear();
      read();
    });
  }

  void receive(std::string_view text) {
    static std::array<unsigned char, 16'384> space;
    json::monotonic_resource memory(space.data(), space.size());
    const json::value message = json::parse(text, &memory);
    if (!message.at("errors").as_array().empty())
      throw std::runtime_error(fmt::format("a socket got {}", text));
    ++tally_.messages;
    for (const json::value& zone : message.at("zones").as_array()) apply(zone.as_object());
  }

  /// News of a room that this socket has left may still arrive. It ends waits, but does not change the list.
  void apply(const json::object& zone) {
    const std::size_t room = number_in(zone.at("zone_id"));
    if (const json::value* members = zone.if_contains("members")) {
      if (room == room_) list_.clear();
      for (const json::value& member : members->as_array()) add(member, room);
    }
    if (const json::value* joined = zone.if_contains("joined")) {
      for (const json::value& member : joined->as_array()) add(member, room);
    }
    if (const json::value* left = zone.if_contains("left"); left != nullptr && room == room_) {
      for (const json::value& id : left->as_array()) std::erase(list_, number_in(id));
    }
  }

  void add(const json::value& member, std::size_t room) {
    if (!member.at("data").is_object()) throw std::runtime_error("a member was shown without their data");
    const std::size_t person = number_in(member.at("person_id"));
    if (room == room_ && std::ranges::find(list_, person) == list_.end()) list_.push_back(person);
    const auto join = std::ranges::find_if(
        awaited_, [&](const Join& each) { return each.person == person && each.room == room; });
    if (join == awaited_.end()) return;
    tally_.waits.push_back(Clock::now() - join->due);
    awaited_.erase(join);
  }

  websocket::stream<Socket, false> socket_;
  boost::beast::flat_buffer buffer_;
  std::deque<std::string> outbox_;
  Tally& tally_;
  std::size_t room_;
  std::vector<std::size_t> list_;
  std::vector<Join> awaited_;
};

class Run {
 public:
  explicit Run(Plan plan) : plan_(std::move(plan)), joins_(plan_.rate * plan_.seconds), rooms_(plan_.rooms) {
    for (std::size_t person = 0; person < plan_.tokens.size(); ++person) {
      members_.emplace_back(context_, tally_, person % plan_.rooms);
      rooms_[person % plan_.rooms].push_back(person);
    }
  }

  /// Returns only by throwing.
  void perform() {
    for (std::size_t number = 0; number < kHandshakesAtOnce; ++number) connect_next();
    await_right_lists();
    tally_.messages = 0;
    began_ = Clock::now();
    while (sent_ < joins_) {
      while (sent_ < joins_ && due(sent_) <= Clock::now()) send(sent_++);
      context_.run_for(1ms);
    }
    await_right_lists();
    print();
    context_.run();
  }

 private:
  void connect_next() {
    if (connected_ == members_.size()) return;
    const std::size_t person = connected_++;
    members_[person].connect(plan_, plan_.tokens[person], [this] { connect_next(); });
  }

  void await_right_lists() {
    const auto deadline = Clock::now() + kPatience;
    const auto right = [this](const Member& member) { return member.shows(rooms_[member.room()]); };
    while (!std::ranges::all_of(members_, right)) {
      if (Clock::now() > deadline)
        throw std::runtime_error(
            fmt::format("only {} lists are right", std::ranges::count_if(members_, right)));
      context_.run_for(100ms);
    }
  }

  Clock::time_point due(std::size_t number) const {
    return began_ + std::chrono::microseconds(number * 1'000'000 / plan_.rate);
  }

  /// Whether the person stays in their room for kShortestOverlap after the join with this number.
  bool stays(std::size_t person, std::size_t number) const {
    const std::size_t size = members_.size();
    const std::size_t next_turn = number + 1 + (person + size - (number + 1) % size) % size;
    return next_turn >= joins_ || due(next_turn) - due(number) >= kShortestOverlap;
  }

  void send(std::size_t number) {
    const std::size_t person = number % members_.size();
    Member& joiner = members_[person];
    const std::size_t room = (joiner.room() + 1 + chance_() % (plan_.rooms - 1)) % plan_.rooms;
    for (const std::size_t other : rooms_[room]) {
      if (stays(person, number) && stays(other, number)) members_[other].await({person, room, due(number)});
    }
    std::erase(rooms_[joiner.room()], person);
    rooms_[room].push_back(person);
    joiner.move_to(room);
  }

  void print() {
    std::vector<Clock::duration>& waits = tally_.waits;
    const std::size_t told = waits.size();
    for (const Member& member : members_) {
      for (const Member::Join& join : member.awaited()) waits.push_back(Clock::now() - join.due);
    }
    std::ranges::sort(waits);
    const auto percentile = [&](std::size_t percent) {
      return waits.empty() ? 0.0 : waits[(waits.size() - 1) * percent / 100] / 1.0ms;
    };
    fmt::print(
        R"({{"messages": {}, "told": {}, "untold": {}, "median_ms": {}, "p99_ms": {}, "worst_ms": {}}})"
        "\n",
        tally_.messages, told, waits.size() - told, percentile(50), percentile(99), percentile(100));
    std::fflush(stdout);
  }

  Plan plan_;
  std::size_t joins_;
  asio::io_context context_{1};
  Tally tally_;
  std::deque<Member> members_;
  std::vector<std::vector<std::size_t>> rooms_;  ///< Who is in each, by the joins that have been sent.
  std::mt19937 chance_{1};  // NOLINT(bugprone-random-generator-seed): every run sends the same.
  std::size_t connected_ = 0;
  std::size_t sent_ = 0;
  Clock::time_point began_;
};

std::vector<std::string> lines_of(const char* path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 7)
    throw std::invalid_argument("usage: members PORT SITE_PATH TOKENS_FILE ROOMS JOINS_A_SECOND SECONDS");
  const Plan plan{
      .server = {asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(std::stoi(arguments[1]))},
      .site = arguments[2],
      .tokens = lines_of(arguments[3]),
      .rooms = std::stoul(arguments[4]),
      .rate = std::stoul(arguments[5]),
      .seconds = std::stoul(arguments[6])};
  if (plan.tokens.empty() || plan.rooms < 2 || plan.rate == 0)
    throw std::invalid_argument("it takes a token, two rooms, and a rate above 0");
  Run(plan).perform();
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
