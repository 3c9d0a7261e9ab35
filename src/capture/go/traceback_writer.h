// Writes goroutines as `goroutine?debug=2` does, but for their arguments, which can be secrets:
//
//   main.(*Cart).Add(0xc000010000, _9c41)
//
// Of those it keeps the receiver, which tells locks and their holders apart, and a digest of all, which shows whether a
// later sample finds the same call. The digest's key is random, and is not kept.
#pragma once

#include <absl/container/node_hash_map.h>

#include <functional>

#include "capture/go/goroutine_reader.h"

namespace culprit {

class TracebackWriter {
 public:
  // `check_progress` is called before each look into the program's tables, and can throw.
  TracebackWriter(const GoRuntime& runtime, std::function<void()> check_progress);

  // False for the runtime's own workers, which Go leaves out too.
  [[nodiscard]] bool may_run_program_code(const GoroutineCopy& goroutine);
  // False, with nothing written, unless its frames lead exactly to the bottom of its stack.
  // One that was seen running gets digests that no other sample has: waiting for it to rest tends to find it in the
  // same call each time, as if it were stuck there.
  [[nodiscard]] bool write(const GoroutineCopy& goroutine, bool was_running, std::string& text);
  void write_without_stack(const GoroutineCopy& goroutine, std::string& text);

  // Begins a sample.
  void reset();
  [[nodiscard]] size_t written() const { return written_; }

 private:
  struct Call {
    std::string opening;  // `main.(*Cart).Add(`
    std::string closing;  // `)` and the line of the source
    bool is_shown = false;
    bool is_of_runtime = false;
    bool is_wrapper = false;
    bool is_panic = false;
  };
  struct Site {
    GoFrameShape shape;
    std::string function;     // into which the others were inlined
    std::vector<Call> calls;  // innermost first
    bool shows_receiver = false;
    bool was_injected = false;  // by a signal, so that its caller is not at a call
  };
  struct Line {
    const Site* site = nullptr;
    const Call* call = nullptr;
    std::string_view arguments;  // the stack from the caller's frame on
  };
  enum class Role : uint8_t { program, finalizer, runtime };

  const Site* site_at(uint64_t pc, bool is_return_address);
  Role role_of(const GoroutineCopy& goroutine);
  [[nodiscard]] bool unwind(const GoroutineCopy& goroutine);
  void choose_lines();
  void write_header(const GoroutineCopy& goroutine, bool has_stack, std::string& text);
  void write_line(const Line& line, uint64_t salt, std::string& text) const;
  void write_creator(const GoroutineCopy& goroutine, std::string& text);

  const GoRuntime& runtime_;
  std::function<void()> check_progress_;
  uint64_t digest_key_;
  absl::node_hash_map<std::pair<uint64_t, bool>, std::optional<Site>> sites_;
  HashMap<uint64_t, Role> roles_;  // by the start of a goroutine's function
  std::vector<Line> lines_;
  std::vector<Line> shown_;
  int64_t now_ = 0;
  size_t written_ = 0;
};

}  // namespace culprit
