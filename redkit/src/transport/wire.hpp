#pragma once

// RESP2, which is all that hiredis 0.14 reads.

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "redkit/command.hpp"
#include "redkit/reply.hpp"

struct redisReader;

namespace redkit {

/// Appends a command, with `prefix` before each key. A script goes as EVAL `with_source`, else as EVALSHA.
void encode(std::string& out, const Command& command, std::string_view prefix = {}, bool with_source = true);

class ReplyParser {
 public:
  ReplyParser();
  ReplyParser(const ReplyParser&) = delete;
  ReplyParser& operator=(const ReplyParser&) = delete;
  ~ReplyParser();

  void feed(std::string_view bytes);
  /// Nothing until a whole reply is there, and for ever after a fault.
  std::optional<Reply> next();
  /// Empty unless the bytes were not RESP.
  std::string_view fault() const;

 private:
  redisReader* reader_;
  Reply root_;
};

}  // namespace redkit
