// A room with two seats.

#include <iostream>

#include <redkit/presence.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_presence REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::Presence room(redis, "room-1", {.ttl = 30s, .limit = 2});

  for (const char* id : {"ann", "bob", "bob", "eve"}) {
    const redkit::Presence::Entry entry = room.enter(id);
    std::cout << id << (entry.admitted ? " is in, " : " must wait, ") << entry.count << " here\n";
  }

  // Each member repeats this well within the TTL.
  if (!room.heartbeat("ann")) room.enter("ann");
  room.leave("bob");
  for (const redkit::Presence::Member& member : room.members())
    std::cout << "still here: " << member.id << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
