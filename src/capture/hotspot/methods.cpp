#include "capture/hotspot/methods.h"

#include "base/failure.h"
#include "capture/hotspot/classes.h"
#include "capture/hotspot/packed_numbers.h"
#include "formats/java/class_name.h"

namespace culprit::hotspot {
namespace {

// The part of a method that never changes. Its bytecodes follow it, and the table of lines follows them.
Address constant_part(const Vm& vm, Address method) { return vm.get(method, "Method::_constMethod"); }

Address pool_of(const Vm& vm, Address method) { return vm.get(constant_part(vm, method), "ConstMethod::_constants"); }

Address symbol_of_method(const Vm& vm, Address method, std::string_view index_field) {
  return pool_entry(vm, pool_of(vm, method), vm.get(constant_part(vm, method), index_field));
}

bool has_lines(const Vm& vm, Address constant) {
  return vm.has("ConstMethod::_flags")
             ? (vm.get(constant, "ConstMethod::_flags") & vm.constant("ConstMethod::_has_linenumber_table")) != 0
             : (vm.get(constant, "ConstMethod::_flags._flags") &
                vm.constant("ConstMethodFlags::_misc_has_linenumber_table")) != 0;
}

// Each entry is a step in bci and in line: five bits and three in one byte, or two numbers after 0xFF.
std::optional<uint32_t> line_of(const Vm& vm, Scope scope) {
  const Address constant = constant_part(vm, scope.method);
  if (scope.bci < 0 || !has_lines(vm, constant)) return std::nullopt;
  const Address table = code_of(vm, scope.method) + vm.get(constant, "ConstMethod::_code_size");
  const std::string bytes =
      vm.bytes(table, constant + vm.get(constant, "ConstMethod::_constMethod_size") * word_size - table);
  PackedNumbers in(bytes, vm.release());
  std::optional<uint32_t> best_line;
  int64_t best_bci = 0;
  int64_t bci = 0;
  int64_t line = 0;
  while (const unsigned step = in.byte()) {
    bci += step == 0xFF ? in.next_signed() : static_cast<int32_t>(step >> 3U);
    line += step == 0xFF ? in.next_signed() : static_cast<int32_t>(step & 7U);
    if (bci > scope.bci || bci < best_bci) continue;
    best_bci = bci;
    best_line = static_cast<uint32_t>(line);
  }
  return in.ok() ? best_line : std::nullopt;
}

uint64_t pool_index_of(const Vm& vm, Address pool, const Invocation& call) {
  const Address cache = vm.get(pool, "ConstantPool::_cache");
  if (vm.has("ResolvedMethodEntry::_cpool_index")) {
    const Address entries =
        vm.get(cache, "ConstantPoolCache::_resolved_method_entries") + vm.offset("Array<ResolvedMethodEntry>::_data");
    return vm.get(entries + call.cache_index * vm.size_of("ResolvedMethodEntry"), "ResolvedMethodEntry::_cpool_index");
  }
  const Address entry =
      cache + vm.size_of("ConstantPoolCache") + call.cache_index * vm.size_of("ConstantPoolCacheEntry");
  return static_cast<uint16_t>(vm.get(entry, "ConstantPoolCacheEntry::_indices"));
}

std::optional<Address> find_in_list(const Vm& vm, Address list, const MethodReference& reference) {
  if (list == 0) return std::nullopt;
  for (const Address method : pointers_in(vm, list)) {
    if (matches(vm, method, reference)) return method;
  }
  return std::nullopt;
}

}  // namespace

bool is_method(const Vm& vm, Address address) {
  try {
    return is_instance_class(vm, holder_of(vm, address));
  } catch (const CaptureError&) {
    return false;
  }
}

Address holder_of(const Vm& vm, Address method) { return vm.get(pool_of(vm, method), "ConstantPool::_pool_holder"); }

Address code_of(const Vm& vm, Address method) { return constant_part(vm, method) + vm.size_of("ConstMethod"); }

std::string bytecodes_of(const Vm& vm, Address method) {
  return vm.bytes(code_of(vm, method), vm.get(constant_part(vm, method), "ConstMethod::_code_size"));
}

std::string method_name(const Vm& vm, Address method) {
  return symbol_text(vm, symbol_of_method(vm, method, "ConstMethod::_name_index"));
}

std::string signature_of(const Vm& vm, Address method) {
  return symbol_text(vm, symbol_of_method(vm, method, "ConstMethod::_signature_index"));
}

bool is_static_method(const Vm& vm, Address method) {
  return (vm.get(method, "Method::_access_flags") & static_flag) != 0;
}

uint64_t size_of_parameters(const Vm& vm, Address method) {
  return vm.get(constant_part(vm, method), "ConstMethod::_size_of_parameters");
}

uint64_t size_of_locals(const Vm& vm, Address method) {
  return std::max(size_of_parameters(vm, method), vm.get(constant_part(vm, method), "ConstMethod::_max_locals"));
}

bool is_native_method(const Vm& vm, Address method) {
  return (vm.get(method, "Method::_access_flags") & native_flag) != 0;
}

SourcePlace place_of(const Vm& vm, Scope scope) {
  expect(is_method(vm, scope.method), "a method");
  const Address holder = holder_of(vm, scope.method);
  return {source_name(class_name(vm, holder)) + "." + method_name(vm, scope.method), source_file_of(vm, holder),
          line_of(vm, scope), is_native_method(vm, scope.method)};
}

MethodReference reference_of(const Vm& vm, Address caller, const Invocation& call) {
  const auto low = [](uint64_t pair) { return static_cast<uint16_t>(pair); };
  const auto high = [](uint64_t pair) { return static_cast<uint16_t>(pair >> 16U); };
  const Address pool = pool_of(vm, caller);
  const uint64_t member = pool_entry(vm, pool, pool_index_of(vm, pool, call));
  const uint64_t name_and_type = pool_entry(vm, pool, high(member));
  return {resolved_class(vm, pool, low(member)), pool_entry(vm, pool, low(name_and_type)),
          pool_entry(vm, pool, high(name_and_type))};
}

bool matches(const Vm& vm, Address method, const MethodReference& reference) {
  return symbol_of_method(vm, method, "ConstMethod::_name_index") == reference.name &&
         symbol_of_method(vm, method, "ConstMethod::_signature_index") == reference.signature;
}

std::optional<Address> find_method(const Vm& vm, Address klass, const MethodReference& reference) {
  if (!is_instance_class(vm, klass)) return std::nullopt;
  const std::vector<Address> ancestry = ancestry_of(vm, klass);
  for (const std::string_view list : {"InstanceKlass::_methods", "InstanceKlass::_default_methods"}) {
    for (const Address ancestor : ancestry) {
      if (const auto method = find_in_list(vm, vm.get(ancestor, list), reference)) return method;
    }
  }
  return std::nullopt;
}

}  // namespace culprit::hotspot
