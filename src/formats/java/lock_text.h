#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/thread_dump.h"

namespace culprit {

struct LockText {
  std::optional<LockId> lock;
  std::string_view class_name;  // with dots or slashes
};

// Reads the object at the start of the text, in any of its spellings:
//
//   <0x00000000ffd19258> (a java.lang.Object)      <5b7e9c8d> (a java.lang.Object)
//   java.lang.Object@214c265e                      <java.lang.Object@214c265e>
//   java/lang/Object@0x00000000E0A12B70
LockText parse_lock(std::string_view text);

// The thread that holds a lock, as far as a dump says.
struct OwnerText {
  std::optional<uint64_t> id;
  std::optional<std::string> name;
};

// Finds `owned by "name" Id=13`, `owned by "name" t@13`, `owned by: name`, `held by thread 13` or `owner #13`.
OwnerText find_owner(std::string_view text);

}  // namespace culprit
