#pragma once

// Internal to this folder.

#include <boost/beast/http/basic_parser.hpp>
#include <boost/version.hpp>

#include "http/loop.hpp"

namespace headcount::http {

/// Beast's parser, writing straight into a Request rather than into a message that would have to be copied.
class RequestParser final : public beast::http::basic_parser<true> {
 public:
  RequestParser() {
    header_limit(kMaxHeaderBytes);
    body_limit(kMaxBodyBytes);
  }

  /// Returns the request as far as it has been parsed. Trailers are left out.
  Request& request() { return request_; }
  beast::http::verb verb() const { return verb_; }
  bool is_http_1_0() const { return version_ < 11; }

  /// The header, as Beast's WebSocket takes it.
  WireRequest wire_request() const {
    WireRequest wire(verb_, request_.target, version_);
    for (const auto& [name, value] : request_.headers) wire.insert(name, value);
    return wire;
  }

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  void on_request_impl(beast::http::verb verb, Text method, Text target, int version,
                       Error& /*error*/) override {
    verb_ = verb;
    version_ = version;
    request_.method = verb == beast::http::verb::head ? "GET" : method;
    request_.target = target;
    request_.headers.reserve(8);
  }
  void on_field_impl(beast::http::field /*field*/, Text name, Text value, Error& /*error*/) override {
    if (!is_header_done()) request_.headers.emplace_back(name, value);
  }
#if BOOST_VERSION >= 109000
  void on_trailer_field_impl(beast::http::field /*field*/, Text /*name*/, Text /*value*/,
                             Error& /*error*/) override {}
#endif
  void on_body_init_impl(const boost::optional<std::uint64_t>& length, Error& /*error*/) override {
    request_.body.reserve(length.value_or(0));
  }
  std::size_t on_body_impl(Text part, Error& /*error*/) override {
    request_.body.append(part);
    return part.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text part, Error& error) override {
    return on_body_impl(part, error);
  }

  void on_response_impl(int /*status*/, Text /*reason*/, int /*version*/, Error& /*error*/) override {}
  void on_header_impl(Error& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, Error& /*error*/) override {}
  void on_finish_impl(Error& /*error*/) override {}

  Request request_;
  beast::http::verb verb_ = beast::http::verb::unknown;
  int version_ = 11;
};

}  // namespace headcount::http
