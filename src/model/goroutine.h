#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/origin.h"
#include "model/stack.h"

namespace culprit {

// What the scheduler knows a goroutine to be waiting for.
enum class GoWait : uint8_t {
  unknown,
  running,
  runnable,
  syscall,  // C calls too; it holds an OS thread
  io,       // in the network poller, without a thread
  sleep,
  receive,
  send,
  select,
  channel,   // one of the three above, in a form of dump that does not say which
  for_ever,  // on a nil channel, or in an empty `select`
  mutex,     // also a writer that waits for another writer
  read_lock,
  write_lock,  // for the readers to leave
  wait_group,
  condition,
  runtime,  // for the collector or another part of the runtime
};

// Go's own word for it: `chan receive`.
std::string_view name_of(GoWait wait);
std::optional<GoWait> go_wait_named(std::string_view name);

// The object that a method was called on, where the traceback is sure of it.
struct Receiver {
  const Frame* frame = nullptr;
  uint64_t address = 0;
};

// What a dump says of a goroutine beyond what every thread has. Profiles hold only the wait and the labels.
struct Goroutine {
  const Frame* created_by = nullptr;  // the `go` statement
  Symbol labels;                      // `route=/cart, tenant=eu`
  uint64_t parent_id = 0;             // from Go 1.21; no goroutine has the id 0
  uint32_t created_line = 0;
  uint32_t waited_minutes = 0;  // at least; the runtime counts from the first collection that saw it waiting
  uint32_t arguments_hash = 0;  // of all its frames
  uint32_t first_receiver = 0;  // among the dump's
  uint16_t receivers = 0;
  GoWait wait = GoWait::unknown;
  bool is_locked_to_thread = false;
  bool is_leaked = false;  // the collector has proven that nothing can wake it
};

enum class GoEnding : uint8_t { panic, fatal_error, all_asleep, test_timeout, out_of_threads, out_of_memory };

// The message with which a Go process died.
struct GoCrash {
  Origin origin;
  GoEnding ending = GoEnding::panic;
  Quote quote;
  std::optional<double> thread_limit;
  std::optional<uint32_t> dump_line;  // of the traceback that follows it in the same file
};

}  // namespace culprit
