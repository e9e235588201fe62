#include "formats/profiles/documents.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <pugixml.hpp>

#include "formats/files/words.hpp"
#include "formats/files/xml_stream.hpp"
#include "formats/profiles/multipart.hpp"

namespace headcount::profiles {
namespace {

using files::local_name;

/// Each takes a few hundred bytes once it is read. The longest roll call has less than half as many.
constexpr std::ptrdiff_t kMostTagsAndAttributes = 500'000;

Result<json::value> value_of(const pugi::xml_node& element, std::size_t depth) {
  if (depth > kMaxJsonDepth)
    return refuse("not_xml", fmt::format("the XML is nested over {} deep", kMaxJsonDepth));
  json::object members;
  for (const pugi::xml_attribute& attribute : element.attributes()) {
    if (!std::string_view(attribute.name()).starts_with("xmlns"))
      members[fmt::format("@{}", local_name(attribute.name()))] = attribute.value();
  }
  for (const pugi::xml_node& child : element.children()) {
    if (child.type() != pugi::node_element) continue;
    Result<json::value> value = value_of(child, depth + 1);
    if (!value) return value;
    // Always a list, since a path does not tell one of one item from the item.
    json::value& list = members[local_name(child.name())];
    (list.is_array() ? list.get_array() : list.emplace_array()).push_back(*std::move(value));
  }
  const std::string_view text = files::trimmed(element.text().get());
  if (members.empty()) return json::value(text);
  if (!text.empty()) members["#text"] = text;
  return members;
}

Result<void> check_markup(std::string_view payload) {
  if (std::ranges::count_if(payload, [](char c) { return c == '<' || c == '='; }) <= kMostTagsAndAttributes)
    return {};
  return refuse("too_large",
                fmt::format("the XML has more than {} tags and attributes", kMostTagsAndAttributes));
}

Result<json::value> parse_xml(std::string_view payload) {
  // Not read_xml, which is strict: a stray & in a camera's name must not cost its counts.
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(payload.data(), payload.size(), pugi::parse_default | pugi::parse_doctype);
  if (!parsed)
    return refuse("not_xml", fmt::format("not XML: {} at byte {}", parsed.description(), parsed.offset));
  for (const pugi::xml_node& node : document.children()) {
    if (node.type() == pugi::node_doctype &&
        std::string_view(node.value()).find("<!ENTITY") != std::string::npos)
      return refuse("not_xml", "the XML declares entities, which could expand without bound");
  }
  return value_of(document.document_element(), 1);
}

bool is_xml(std::string_view text, const Syntax& syntax) {
  return syntax.xml && (!syntax.json || files::trimmed(text).find_first_of("{[") != 0);
}

/// Adds the one document of XML, or each item of a JSON array, or else the single JSON value.
Result<void> add_documents(std::vector<Document>& documents, std::string_view text, const Syntax& syntax,
                           std::size_t most) {
  if (is_xml(text, syntax))
    return parse_xml(text).map([&](json::value value) { documents.push_back({std::move(value), text}); });
  return parse_json(text).map([&](json::value value) {
    json::array* list = value.if_array();
    for (json::value& item : list ? std::span(list->data(), list->size()) : std::span(&value, 1)) {
      if (documents.size() <= most) documents.push_back({std::move(item)});
    }
  });
}

Result<void> add_parts(Documents& documents, std::string_view payload, const Syntax& syntax,
                       std::size_t most) {
  constexpr std::size_t kMostParts = 1000;
  constexpr std::size_t kLongestDelimiter = 200;
  const Multipart multipart = split_multipart(payload, kMostParts + 1);
  if (multipart.parts.size() > kMostParts)
    return refuse("too_large", fmt::format("a multipart payload holds at most {} parts", kMostParts));
  if (multipart.parts.empty() || multipart.delimiter.size() > kLongestDelimiter)
    return refuse(syntax.xml ? "not_xml" : "not_json",
                  "the payload starts as multipart, but has no part to read");
  documents.delimiter = multipart.delimiter;
  for (const std::string_view part : multipart.parts) {
    if (!add_documents(documents.items, part, syntax, most)) documents.items.push_back({nullptr, part});
  }
  return {};
}

void add_lines(std::vector<Document>& documents, std::string_view payload, const Syntax& syntax,
               std::size_t most) {
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view{payload.data(), payload.size()}, absl::ByAnyChar("\r\n"))) {
    const std::string_view source(line.data(), line.size());
    const std::string_view whole = files::trimmed(source);
    if (whole.empty()) continue;
    if (documents.size() > most) return;
    json::object& cells = documents.emplace_back(Document{nullptr, source}).value.emplace_object();
    cells["line"] = whole;
    auto column = syntax.columns.begin();
    for (const absl::string_view cell : absl::StrSplit(line, syntax.separator)) {
      if (column != syntax.columns.end()) cells[*column++] = std::string_view(cell.data(), cell.size());
    }
  }
}

}  // namespace

Result<Documents> documents_of(std::string_view payload, const Syntax& syntax, std::size_t most) {
  Documents documents;
  Result<void> read;
  if (syntax.text && (!syntax.json || files::trimmed(payload).find_first_of("{[") != 0)) {
    add_lines(documents.items, payload, syntax, most);
  } else if (!files::trimmed(payload).empty()) {
    if (is_xml(payload, syntax)) read = check_markup(payload);
    if (read) {
      read = is_multipart(payload) ? add_parts(documents, payload, syntax, most)
                                   : add_documents(documents.items, payload, syntax, most);
    }
  }
  if (read && documents.items.size() > most)
    read = refuse("too_large",
                  fmt::format("a payload holds at most {} {}", most, syntax.text ? "lines" : "records"));
  return read.map([&] { return std::move(documents); });
}

std::string payload_of(std::span<const std::string> texts, const Documents& all, const Syntax& syntax) {
  if (!all.delimiter.empty()) return join_multipart(all.delimiter, texts);
  if (syntax.text && !all.items.front().source.empty()) return fmt::to_string(fmt::join(texts, "\n"));
  const bool bare = texts.size() == 1 && !texts.front().starts_with('[');
  return bare ? texts.front() : fmt::format("[{}]", fmt::join(texts, ","));
}

}  // namespace headcount::profiles
