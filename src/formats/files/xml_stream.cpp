#include "formats/files/xml_stream.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "formats/json.hpp"

namespace headcount::files {
namespace {

/// Expat holds a whole tag or comment, and every name that it has seen. It reuses its memory, so this can be
/// a limit on all that it ever asks for.
constexpr std::size_t kMostParserBytes = std::size_t{16} << 20;

/// Expat's allocator is not told which parser calls it.
thread_local std::size_t parser_bytes = 0;

void* parser_realloc(void* old, std::size_t size) {
  parser_bytes += size;
  return parser_bytes > kMostParserBytes ? nullptr : std::realloc(old, size);
}

constexpr XML_Memory_Handling_Suite kParserMemory{
    [](std::size_t size) { return parser_realloc(nullptr, size); }, parser_realloc, std::free};

class XmlStream {
 public:
  explicit XmlStream(const XmlListener& listener) : listener_(listener) {
    parser_bytes = 0;
    parser_.reset(XML_ParserCreate_MM(nullptr, &kParserMemory, nullptr));
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), hear<&XmlStream::open>, hear<&XmlStream::close>);
    XML_SetCharacterDataHandler(parser_.get(), hear<&XmlStream::add_text>);
    XML_SetStartDoctypeDeclHandler(parser_.get(), hear<&XmlStream::doctype>);
  }
  XmlStream(const XmlStream&) = delete;
  XmlStream& operator=(const XmlStream&) = delete;

  Result<void> feed(std::string_view piece) {
    if (XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), piece.empty()) ==
        XML_STATUS_OK)
      return {};
    if (!verdict_) return verdict_;
    if (parser_bytes > kMostParserBytes)
      return refuse("not_xml", "a tag is too long, or too many tags differ");
    return refuse("not_xml", XML_ErrorString(XML_GetErrorCode(parser_.get())));
  }

 private:
  template <auto kHandler, class... Arguments>
  static void hear(void* self, Arguments... arguments) {
    auto& stream = *static_cast<XmlStream*>(self);
    // A parser that is told to stop may still finish its tag.
    if (!stream.verdict_) return;
    stream.verdict_ = (stream.*kHandler)(arguments...);
    if (!stream.verdict_) XML_StopParser(stream.parser_.get(), /*resumable=*/XML_FALSE);
  }

  Result<void> open(const char* name, const char** attributes) {
    if (parents_.size() == kMaxJsonDepth)
      return refuse("not_xml", fmt::format("it is nested over {} deep", kMaxJsonDepth));
    parents_.push_back(path_.size());
    if (parents_.size() > 1) (path_ += '/') += local_name(name);
    text_.clear();
    return listener_.opened ? listener_.opened(path_, XmlAttributes(attributes)) : Result<void>{};
  }

  Result<void> close(const char* /*name*/) {
    Result<void> heard = listener_.closed ? listener_.closed(path_, text_) : Result<void>{};
    path_.resize(parents_.back());
    parents_.pop_back();
    text_.clear();
    return heard;
  }

  Result<void> add_text(const char* text, int size) {
    text_.append(text, size);
    if (text_.size() <= kMaxXmlTextBytes) return {};
    return refuse("not_xml", fmt::format("a text is longer than {} MiB", kMaxXmlTextBytes >> 20));
  }

  Result<void> doctype(const char* /*name*/, const char* /*system*/, const char* /*id*/, int /*inner*/) {
    return refuse("not_xml", "it has a DOCTYPE, whose entities could expand without bound");
  }

  const XmlListener& listener_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{nullptr, XML_ParserFree};
  Result<void> verdict_;
  std::string path_, text_;
  std::vector<std::size_t> parents_;  ///< For each open tag, the length of the path before it.
};

}  // namespace

std::string_view XmlAttributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair; pair += 2) {
    if (local_name(pair[0]) == name) return pair[1];
  }
  return {};
}

Result<void> read_xml(const std::function<Result<std::string_view>()>& next, const XmlListener& listener) {
  XmlStream stream(listener);
  while (true) {
    const Result<std::string_view> piece = next();
    if (!piece) return refuse(piece.error());
    if (auto fed = stream.feed(*piece); !fed || piece->empty()) return fed;
  }
}

}  // namespace headcount::files
