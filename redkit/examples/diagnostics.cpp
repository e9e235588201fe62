// Examines every primary of a deployment, and says what needs attention. It changes nothing.

#include <iostream>

#include <redkit/diagnostics.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example_diagnostics REDIS_URL\n";
    return 2;
  }

  const redkit::Client redis(argv[1]);
  std::cout << redkit::diagnose(redis).text();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
