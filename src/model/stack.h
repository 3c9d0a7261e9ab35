#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/symbol.h"

namespace culprit {

enum class FrameKind : uint8_t {
  managed,
  native_method,  // declared in Java, implemented in native code
  native_code,
  go,
};

// One call, the same whichever tool printed it: without module, class loader or the number of a lambda's class.
struct Frame {
  Symbol function;  // `com.example.Ledger.debit`, `example.com/bank.(*Ledger).Debit`
  Symbol file;
  std::optional<uint32_t> line;
  FrameKind kind = FrameKind::managed;

  // For Go the class is the receiver's type, `example.com/bank.(*Ledger)`, or else the package.
  [[nodiscard]] std::string_view go_package() const;  // `example.com/bank`
  [[nodiscard]] std::string_view class_name() const;  // `com.example.Ledger`
  [[nodiscard]] std::string_view method() const;      // `debit`
  [[nodiscard]] std::string_view short_name() const;  // `Ledger.debit`
  [[nodiscard]] std::string place() const;            // `Ledger.java:41`; empty when unknown
  [[nodiscard]] std::string text() const;             // `com.example.Ledger.debit(Ledger.java:41)`
  [[nodiscard]] std::string short_text() const;       // `Ledger.debit(Ledger.java:41)`

  bool operator==(const Frame&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Frame& frame) {
    return Hash::combine(std::move(hash), frame.function, frame.file, frame.line.value_or(0));
  }
};

// Frames and stacks are interned, so equal ones have the same address.
struct Stack {
  std::vector<const Frame*> frames;  // innermost first

  bool operator==(const Stack&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Stack& stack) {
    return Hash::combine(std::move(hash), stack.frames);
  }
};

// Where a frame stands in its file, counted from the thread's first line, and how it is written there.
struct ListedFrame {
  uint32_t line_offset = 0;
  Symbol text;

  bool operator==(const ListedFrame&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const ListedFrame& frame) {
    return Hash::combine(std::move(hash), frame.text, frame.line_offset);
  }
};

// A stack as a file prints it. Alike threads share one listing, which makes exact citations nearly free.
struct Listing {
  const Stack* stack = nullptr;
  std::vector<ListedFrame> frames;

  bool operator==(const Listing&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Listing& listing) {
    return Hash::combine(std::move(hash), listing.frames);
  }
};

// Everything interned for one incident. It outlives all that points into it.
struct Dictionary {
  SymbolTable symbols;
  Interner<Frame> frames;
  Interner<Stack> stacks;
  Interner<Listing> listings;
  std::atomic<size_t> profiled_goroutines = 0;  // in all profiles, which share one limit
};

// `Ledger` for `com.example.Ledger`.
std::string_view simple_class_name(std::string_view class_name);

}  // namespace culprit
