// Methods: their names, bytecodes and lines, and what their calls refer to.
#pragma once

#include <vector>

#include "capture/hotspot/bytecodes.h"
#include "capture/hotspot/vm.h"

namespace culprit::hotspot {

// A place in a method.
struct Scope {
  Address method = 0;
  Bci bci = -1;

  auto operator<=>(const Scope&) const = default;
};

struct SourcePlace {
  std::string function;  // `com.example.Ledger.debit`
  std::string file;      // may be empty
  std::optional<uint32_t> line;
  bool is_native = false;
};

// Never throws.
bool is_method(const Vm& vm, Address address);
Address holder_of(const Vm& vm, Address method);
// Where the bytecodes start.
Address code_of(const Vm& vm, Address method);
std::string bytecodes_of(const Vm& vm, Address method);
std::string method_name(const Vm& vm, Address method);
// `(JLjava/lang/String;)V`
std::string signature_of(const Vm& vm, Address method);
bool is_static_method(const Vm& vm, Address method);
// In slots, with the receiver. A `long` and a `double` take two.
uint64_t size_of_parameters(const Vm& vm, Address method);
uint64_t size_of_locals(const Vm& vm, Address method);
bool is_native_method(const Vm& vm, Address method);
// Without a line if the bci is negative.
SourcePlace place_of(const Vm& vm, Scope scope);

// What a call names. Symbols are unique, so their addresses can be compared.
struct MethodReference {
  std::optional<Address> klass;  // none if the call has never been made
  Address name = 0;
  Address signature = 0;
};

// Not for a call with dynamic dispatch.
MethodReference reference_of(const Vm& vm, Address caller, const Invocation& call);
bool matches(const Vm& vm, Address method, const MethodReference& reference);
// The method that a class declares or inherits, default methods included.
std::optional<Address> find_method(const Vm& vm, Address klass, const MethodReference& reference);

}  // namespace culprit::hotspot
