#include "transport/wire.hpp"

#include <hiredis/hiredis.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <new>

namespace redkit {
namespace {

void put_size(std::string& out, char type, std::size_t size) {
  std::array<char, 24> line{type};
  char* end = std::to_chars(&line[1], &line[22], size).ptr;
  *end++ = '\r';
  *end++ = '\n';
  out.append(line.data(), end - line.data());
}

void put(std::string& out, std::string_view bytes, std::string_view prefix = {}) {
  put_size(out, '$', prefix.size() + bytes.size());
  if (!prefix.empty()) out.append(prefix);
  out.append(bytes).append("\r\n");
}

/// hiredis calls these for each value, parents first, so that replies are built in their final place.
void* place(const redisReadTask* task, Reply reply) {
  Reply& slot = task->parent ? static_cast<Reply*>(task->parent->obj)->array().emplace_back()
                             : *static_cast<Reply*>(task->privdata);
  slot = std::move(reply);
  return &slot;
}

redisReplyObjectFunctions builders() {
  redisReplyObjectFunctions functions{};
  functions.createString = [](const redisReadTask* task, char* bytes, std::size_t size) {
    const auto kind = task->type == REDIS_REPLY_ERROR ? Reply::Kind::server_error : Reply::Kind::string;
    return place(task, Reply(kind, std::string(bytes, size)));
  };
  // The type of `count` differs between versions. It is only a hint, as it may come from anything.
  functions.createArray = [](const redisReadTask* task, auto count) -> void* {
    std::vector<Reply> items;
    items.reserve(std::min<std::size_t>(count, 1 << 16));
    return place(task, Reply(std::move(items)));
  };
  functions.createInteger = [](const redisReadTask* task, long long value) {
    return place(task, Reply(std::int64_t{value}));
  };
  functions.createNil = [](const redisReadTask* task) { return place(task, Reply()); };
  functions.freeObject = [](void*) {};
  return functions;
}

}  // namespace

void encode(std::string& out, const Command& command, std::string_view prefix, bool with_source) {
  const std::vector<Argument>& arguments = command.arguments();
  // A command of megabytes would otherwise be copied at each doubling.
  constexpr std::size_t kFraming = 12;
  std::size_t size = out.size();
  for (const Argument& argument : arguments) size += argument.text.size() + kFraming;
  if (size > out.capacity()) out.reserve(size);
  if (!command.script()) {
    put_size(out, '*', arguments.size());
    for (const Argument& argument : arguments) put(out, argument.text, argument.is_key ? prefix : "");
    return;
  }
  put_size(out, '*', arguments.size() + 3);
  put(out, with_source ? "EVAL" : "EVALSHA");
  put(out, with_source ? command.script()->source() : command.script()->sha1());
  put(out, std::to_string(std::ranges::count_if(arguments, &Argument::is_key)));
  for (const Argument& argument : arguments) {
    if (argument.is_key) put(out, argument.text, prefix);
  }
  for (const Argument& argument : arguments) {
    if (!argument.is_key) put(out, argument.text);
  }
}

ReplyParser::ReplyParser() {
  static redisReplyObjectFunctions functions = builders();
  reader_ = redisReaderCreateWithFunctions(&functions);
  if (!reader_) throw std::bad_alloc();
  reader_->privdata = &root_;
  reader_->maxbuf = std::size_t{1} << 18;
}

ReplyParser::~ReplyParser() { redisReaderFree(reader_); }

void ReplyParser::feed(std::string_view bytes) { redisReaderFeed(reader_, bytes.data(), bytes.size()); }

std::optional<Reply> ReplyParser::next() {
  void* whole = nullptr;
  if (redisReaderGetReply(reader_, &whole) != REDIS_OK || !whole) return std::nullopt;
  return std::move(root_);
}

std::string_view ReplyParser::fault() const { return reader_->err ? reader_->errstr : ""; }

}  // namespace redkit
