#include "routing/watch.hpp"

#include <algorithm>
#include <utility>

#include "base/clock.hpp"

namespace redkit {
namespace {

constexpr Duration kWatchAgainAfter{50};

}  // namespace

Watch::Watch(Loop& loop, Discovery& discovery, Watcher watcher)
    : loop_(loop), discovery_(discovery), watcher_(std::move(watcher)), retry_(loop, [this] { align(); }) {
  observer_ = discovery.observers().emplace(discovery.observers().end(), [this](Discovery::News news) {
    using enum Discovery::News;
    if ((news == changed || news == doubted) && std::exchange(whole_, false)) watcher_.whole(false);
    align();
  });
  align();
}

Watch::~Watch() { discovery_.observers().erase(observer_); }

void Watch::align() {
  if (!discovery_.is_current()) return discovery_.refresh();
  const std::vector<Address>& primaries = discovery_.topology().primaries();
  std::erase_if(posts_, [&](const auto& post) { return std::ranges::count(primaries, post.first) == 0; });
  for (const Address& primary : primaries) {
    if (!posts_.contains(primary)) open(primary);
  }
  report();
}

void Watch::open(const Address& primary) {
  Post& post = posts_[primary];
  const auto opened = [this, primary, &post](const Connection::Hello& hello) {
    const std::vector<Command> commands = watcher_.setup(hello.id);
    for (const Command& command : commands) {
      post.conversation->ask(command,
                             [this, primary, &post, last = &command == &commands.back()](const Reply& reply) {
                               if (reply.failed()) {
                                 watcher_.refused(primary, reply.failure());
                                 return lose(primary, loop_.config().heartbeat);
                               }
                               post.listening = last;
                               report();
                             });
    }
  };
  const auto pushed = [this, primary](const Reply& push) { watcher_.pushed(primary, push); };
  const auto closed = [this, primary](const Fault& fault) {
    lose(primary, fault.lasting ? loop_.config().heartbeat : kWatchAgainAfter);
    discovery_.closed(primary, fault);
    discovery_.refresh();
  };
  post.conversation.emplace(loop_, primary, Connection::Peer::server,
                            Conversation::Events{opened, pushed, closed});
}

void Watch::lose(const Address& primary, Duration pause) {
  posts_.erase(primary);
  report();
  retry_.no_later_than(after(pause));
}

void Watch::report() {
  const bool whole = discovery_.is_current() &&
                     std::ranges::all_of(discovery_.topology().primaries(), [&](const Address& primary) {
                       return posts_.contains(primary) && posts_.at(primary).listening;
                     });
  if (std::exchange(whole_, whole) != whole) watcher_.whole(whole);
}

}  // namespace redkit
