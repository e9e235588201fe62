// A game's scores, with a tie.

#include <iostream>

#include <redkit/leaderboard.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_leaderboard REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1], {.prefix = "example:"});
  const redkit::Leaderboard board(redis, "arcade");
  board.clear();

  board.add("zoe", 120);
  board.add("ann", 90);
  board.add("bob", 75);
  board.add("ann", 30);  // Level with zoe, who got there first.

  for (const redkit::Standing& row : board.top(2))
    std::cout << row.rank << ". " << row.id << ' ' << row.score << '\n';
  std::cout << "bob is number " << board.standing("bob").value().rank << " of " << board.size() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
