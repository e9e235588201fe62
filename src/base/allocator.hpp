#pragma once

namespace headcount {

/// Returns freed memory to the system now. jemalloc would keep it for a second, for the thread that freed it,
/// and large work on another thread would meanwhile take as much again. It does nothing with another
/// allocator.
void release_freed_memory();

}  // namespace headcount
