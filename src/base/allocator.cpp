#include "base/allocator.hpp"

#include <cstddef>

// Only the server's binary links jemalloc.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old_value, std::size_t* old_size, void* value,
                                     std::size_t size);

namespace headcount {

void release_freed_memory() {
  // 4096 is MALLCTL_ARENAS_ALL.
  if (mallctl) mallctl("arena.4096.purge", nullptr, nullptr, nullptr, 0);
}

}  // namespace headcount
