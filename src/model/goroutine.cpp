#include "model/goroutine.h"

#include <algorithm>
#include <array>

namespace culprit {
namespace {

constexpr auto go_wait_names = std::to_array<std::string_view>(
    {"unknown", "running", "runnable", "syscall", "IO wait", "sleep", "chan receive", "chan send", "select", "channel",
     "blocked for ever", "sync.Mutex.Lock", "sync.RWMutex.RLock", "sync.RWMutex.Lock", "sync.WaitGroup.Wait",
     "sync.Cond.Wait", "runtime"});
static_assert(go_wait_names.size() == static_cast<size_t>(GoWait::runtime) + 1);

}  // namespace

std::string_view name_of(GoWait wait) { return go_wait_names.at(static_cast<size_t>(wait)); }

std::optional<GoWait> go_wait_named(std::string_view name) {
  const auto* found = std::ranges::find(go_wait_names, name);
  return found == go_wait_names.end() ? std::nullopt
                                      : std::optional(static_cast<GoWait>(found - go_wait_names.begin()));
}

}  // namespace culprit
