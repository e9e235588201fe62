#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace redkit {

/// Every failure at run time. A refusal, such as a busy lock, is a result and no failure.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Redis gave no final answer in time.
class ConnectionError : public Error {
 public:
  using Error::Error;
};

/// The command did not run, so it is safe to repeat.
class Unavailable : public ConnectionError {
 public:
  using ConnectionError::ConnectionError;
};

/// The command was sent, and may have run or may still run.
class OutcomeUnknown : public ConnectionError {
 public:
  using ConnectionError::ConnectionError;
};

/// The command ran on the primary, but too few replicas confirmed it, so a failover may undo it.
class NotReplicated : public OutcomeUnknown {
 public:
  using OutcomeUnknown::OutcomeUnknown;
};

/// Redis answered with an error.
class ServerError : public Error {
 public:
  using Error::Error;

  /// The first word, such as "WRONGTYPE". The rest differs between servers.
  std::string_view code() const {
    const std::string_view text = what();
    return text.substr(0, text.find(' '));
  }
};

/// A reply, or a stored value, is not of the kind that was asked for.
class BadReply : public Error {
 public:
  using Error::Error;
};

/// Redis is well, but the work that the call waited for did not end in time.
class Timeout : public Error {
 public:
  using Error::Error;
};

/// An option or an argument is out of range. Nothing was sent.
class BadOption : public std::invalid_argument {
 public:
  BadOption(std::string_view option, std::string_view problem)
      : std::invalid_argument(std::string(option).append(" ").append(problem)), size_(option.size()) {}

  std::string_view option() const { return {what(), size_}; }

 private:
  std::size_t size_;
};

}  // namespace redkit
