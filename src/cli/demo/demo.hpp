#pragma once

#include "cli/demo/school_day.hpp"
#include "ingest/writer.hpp"

namespace headcount::demo {

/// Turns an empty site into a school with two weeks of history, and keeps its doors busy. The school also
/// opens outside school hours, so that there is always something to see.
class Demo {
 public:
  /// The history is stored by the time the constructor returns. Throws StoreError.
  Demo(const Stores& stores, Writer& writer, std::shared_ptr<Site> site);

  /// Sends the swipes whose time has come. Call it several times a second.
  void catch_up();

 private:
  enum class Age : std::uint8_t { past, today, live };

  /// Moves today's lessons to suit `opening`, and marks some past ones.
  void keep_registers(Instant opening) const;
  void send(std::span<const Swipe> swipes, Age age) const;

  const Stores& stores_;
  Writer& writer_;
  std::shared_ptr<Site> site_;
  std::vector<Member> people_;
  std::vector<Swipe> today_;
};

}  // namespace headcount::demo
