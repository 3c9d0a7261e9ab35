// A stripped program has no names for the runtime's variables, but it has names for the functions that use them. Each
// variable and type is therefore taken from the addresses in such a function's code, as the one with the right
// contents.
#pragma once

#include "capture/elf_file.h"
#include "capture/go/go_types.h"

namespace culprit {

// Offsets in `runtime.g`.
struct GoroutineLayout {
  size_t size = 0;
  size_t stack_low = 0;
  size_t stack_high = 0;
  size_t outermost_sp = 0;
  size_t saved_sp = 0;
  size_t saved_pc = 0;
  size_t self = 0;
  size_t syscall_sp = 0;
  size_t syscall_pc = 0;
  size_t thread = 0;
  size_t locked_thread = 0;
  size_t status = 0;
  size_t id = 0;
  size_t wait_since = 0;
  size_t wait_reason = 0;
  size_t go_pc = 0;
  size_t start_pc = 0;
  std::optional<size_t> parent_id;  // from Go 1.21
  size_t syscall_tick = 0;          // in `runtime.m`
};

struct GoThreadCounts {
  int64_t threads = 0;
  int64_t idle = 0;
  int64_t limit = 0;
};

// The runtime of a live Go process.
class GoRuntime {
 public:
  // Throws CaptureError.
  explicit GoRuntime(const Target& target);
  GoRuntime(const GoRuntime&) = delete;
  GoRuntime& operator=(const GoRuntime&) = delete;

  [[nodiscard]] const ProcessMemory& memory() const { return memory_; }
  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] const GoroutineLayout& layout() const { return layout_; }
  // Empty for one that the runtime does not have.
  [[nodiscard]] std::string_view wait_reason(size_t index) const;
  [[nodiscard]] std::optional<GoInstruction> instruction_at(uint64_t pc, uint64_t source_pc) const;

  // The address of every `runtime.g`, dead ones included. Throws CaptureError.
  [[nodiscard]] std::vector<uint64_t> goroutines() const;
  [[nodiscard]] std::optional<GoThreadCounts> thread_counts() const;
  [[nodiscard]] std::optional<uint64_t> max_procs() const;
  // The runtime's `nanotime`.
  [[nodiscard]] int64_t nanoseconds() const;

 private:
  using Functions = std::initializer_list<std::string_view>;

  [[noreturn]] void refuse(std::string_view reason) const;
  void find_modules(const ElfFile& program, const GoRelease& release);
  [[nodiscard]] std::vector<uint64_t> addresses_in(std::string_view function);
  template <class Predicate>
  [[nodiscard]] std::optional<uint64_t> variable_in(Functions functions, Predicate is_wanted);
  [[nodiscard]] std::optional<GoStruct> struct_in(Functions functions, std::string_view name);
  void find_layout();
  void find_goroutines();
  void find_wait_reasons();
  void find_thread_counts();
  void find_processors();

  const Target& target_;
  ProcessMemory memory_;
  std::string version_;
  std::vector<GoModule> modules_;  // the program's is the first
  GoroutineLayout layout_;
  std::vector<std::string> wait_reasons_;
  uint64_t all_goroutines_ = 0;
  std::optional<uint64_t> thread_counts_;
  std::optional<uint64_t> all_processors_;
  int64_t clock_offset_ = 0;
};

}  // namespace culprit
