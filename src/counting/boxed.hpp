#pragma once

#include <memory>
#include <utility>

namespace headcount {

/// An optional value on the heap, which takes only a pointer's space while it is absent. Copies are deep.
template <class Value>
class Boxed {
 public:
  Boxed() = default;
  Boxed(const Boxed& other) : value_(other ? std::make_unique<Value>(*other.value_) : nullptr) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_.swap(other.value_);
    return *this;
  }
  ~Boxed() = default;

  template <class... Arguments>
  void emplace(Arguments&&... arguments) {
    value_ = std::make_unique<Value>(std::forward<Arguments>(arguments)...);
  }
  void reset() { value_.reset(); }

  explicit operator bool() const { return value_ != nullptr; }
  const Value* get() const { return value_.get(); }
  const Value* operator->() const { return value_.get(); }
  Value* operator->() { return value_.get(); }

 private:
  std::unique_ptr<Value> value_;
};

}  // namespace headcount
