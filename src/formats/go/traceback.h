// Go prints goroutines in one way for `goroutine?debug=2`, `runtime.Stack`, SIGQUIT, panics and fatal errors:
//
//   goroutine 7 [chan send, 12 minutes]:
//   main.(*Cart).Add(0xc000010000, {0x4b2f10?, 0x3})
//           /src/shop/cart.go:41 +0x1d
//   created by main.main in goroutine 1
//           /src/shop/main.go:12 +0x45
//
// Nothing marks where a dump starts or ends. Its first goroutine is the running one, and no id comes twice.
// From Go 1.17, `?` marks an argument that may be stale; 1.21 adds the parent's id, and elides the middle of a deep
// stack rather than its end; 1.23 adds `gp=` and `m=` to the header in a crash; 1.26 adds `(leaked)` and labels.
// Goroutine 0 and `runtime stack:` are a thread's own stack, and `[originating from goroutine N]:` is an ancestor's.
#pragma once

#include "formats/format.h"

namespace culprit {

inline constexpr uint64_t pprof_limit_bytes = uint64_t{64} << 20U;

// Where pprof's cut falls between two goroutines, only the size of the file shows it.
void mind_pprof_limit(uint64_t file_bytes, const ReadContext& context);

std::unique_ptr<LineFormat> make_traceback_reader(const ReadContext& context);

}  // namespace culprit
