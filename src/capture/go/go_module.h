// Every Go program carries the tables with which its runtime prints tracebacks, stripped or not. `runtime.moduledata`
// points at them:
//
//   ftab        the start of each function and the place of its `runtime._func`, in the order of their addresses
//   pctab       runs of (change of value, length of code): frame size, file, line, inlined call, live arguments
//   gofunc      for each function, its inlined calls and the places of its arguments
//   funcnametab, cutab, filetab   names
//
// They are read from the process's memory, where they are relocated, and only as far as its stacks need them.
#pragma once

#include <array>
#include <vector>

#include "base/hash.h"
#include "capture/go/go_release.h"
#include "capture/memory.h"

namespace culprit {

struct GoFunction {
  uint64_t entry = 0;
  uint64_t end = 0;
  uint64_t record = 0;  // the address of its `runtime._func`
};

// A function as the source has it. Inlining puts several into one frame.
struct GoSourceFrame {
  std::string function;
  std::string file;
  int32_t line = 0;
  bool is_wrapper = false;
};

// A word of a frame's arguments.
struct GoArgument {
  uint8_t offset = 0;  // from the caller's stack pointer
  uint8_t size = 0;
  bool is_live = false;  // otherwise it came in a register, and its place on the stack holds anything
};

struct GoFrameShape {
  uint32_t bytes = 0;  // between the stack pointer and the return address
  bool is_outermost = false;
  std::vector<GoArgument> arguments;
};

// What the tables say about one instruction.
struct GoInstruction {
  uint64_t entry = 0;
  GoFrameShape shape;
  std::vector<GoSourceFrame> frames;  // innermost first, and at least one
};

// The value at `offset` bytes into a function. Nothing if the table ends before.
std::optional<int32_t> go_table_value(std::string_view table, uint64_t offset);

// A program or one of its plugins.
class GoModule {
 public:
  // Looks for a `runtime.moduledata` in a range of memory.
  static std::optional<GoModule> find_between(uint64_t start, uint64_t end, const ProcessMemory& memory,
                                              const GoRelease& release);
  // The plugin that was loaded next.
  [[nodiscard]] std::optional<GoModule> next() const;

  [[nodiscard]] bool has_code_at(uint64_t address) const;
  [[nodiscard]] bool has_variable_at(uint64_t address) const;
  [[nodiscard]] bool has_type_at(uint64_t address) const;
  [[nodiscard]] uint64_t types() const { return words_.at(release_.types_word); }

  [[nodiscard]] std::optional<GoFunction> function_named(std::string_view name);
  // `pc` gives the size of the frame. `source_pc` gives the rest, and for a return address lies in the call before it.
  [[nodiscard]] std::optional<GoInstruction> instruction_at(uint64_t pc, uint64_t source_pc) const;

 private:
  struct Record;
  struct FunctionStart {
    uint32_t entry;
    uint32_t record;
  };
  using Words = std::array<uint64_t, 80>;

  GoModule(const ProcessMemory& memory, const GoRelease& release) : memory_(&memory), release_(release) {}
  static std::optional<GoModule> at(uint64_t address, const ProcessMemory& memory, const GoRelease& release);

  [[nodiscard]] GoFunction function(size_t index) const;
  [[nodiscard]] std::optional<Record> record_of(const GoFunction& function) const;
  [[nodiscard]] std::string part_of(size_t table_word, uint64_t offset, size_t most) const;
  [[nodiscard]] std::optional<std::string> name_in(size_t table_word, uint64_t offset) const;
  [[nodiscard]] std::optional<int32_t> value_in(uint32_t start, uint64_t offset) const;
  [[nodiscard]] std::optional<GoSourceFrame> source_frame(const Record& record, uint64_t offset, uint32_t name,
                                                          uint8_t id) const;
  [[nodiscard]] std::vector<GoSourceFrame> source_frames(const Record& record, uint64_t offset) const;
  [[nodiscard]] std::vector<GoArgument> arguments(const Record& record, uint64_t offset) const;

  const ProcessMemory* memory_;
  GoRelease release_;
  Words words_{};
  uint64_t address_ = 0;
  std::vector<FunctionStart> starts_;  // and the end of the last
  HashMap<std::string, size_t> runtime_functions_;
  size_t functions_named_ = 0;
};

}  // namespace culprit
