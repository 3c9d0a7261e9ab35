#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace culprit {

// What differs between Go's releases, and cannot be taken from a program's own type data.
struct GoRelease {
  int first_minor = 0;
  uint32_t table_magic = 0;        // opens `runtime.pcHeader`
  size_t types_word = 0;           // of `runtime.moduledata`; `gofunc` comes three words later
  size_t function_id_offset = 0;   // in `runtime._func`, which ends four bytes later
  size_t inlined_call_size = 0;    // of `runtime.inlinedCall`
  size_t inlined_id_offset = 0;    // in it
  size_t inlined_name_offset = 0;  // in it; `parentPc` follows
  uint8_t wrapper_id = 0;          // `abi.FuncIDWrapper`
};

inline constexpr int oldest_go_minor = 19;
inline constexpr int newest_go_minor = 26;

// `go1.24.3`, from a program's `.go.buildinfo` section. Empty before Go 1.18, which kept it elsewhere.
std::string go_version_in(std::string_view build_info);

// Nothing for a release that this reader has not been compared with, or for a build from Go's development branch.
std::optional<GoRelease> go_release_of(std::string_view version);

}  // namespace culprit
