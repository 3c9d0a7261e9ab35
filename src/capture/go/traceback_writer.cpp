#include "capture/go/traceback_writer.h"

#include <fmt/compile.h>

#include <cstring>
#include <random>

#include "base/scan.h"
#include "formats/go/traceback_text.h"

namespace culprit {
namespace {

std::string on_one_line(std::string text) {
  constexpr size_t longest = 1024;
  text.resize(std::min(text.size(), longest));
  std::ranges::replace_if(
      text, [](char c) { return static_cast<unsigned char>(c) < ' '; }, '?');
  return text;
}

std::string printed_name(std::string_view function) {
  if (function == "runtime.gopanic") return "panic";
  std::string name(before(function, "["));
  if (name.size() < function.size()) name.append("[...]").append(after_last(function, ']'));
  return on_one_line(std::move(name));
}

// `runtime.Gosched` and `runtime.(*Frames).Next` are exported.
bool is_unexported_in_runtime(std::string_view function) {
  if (!take(function, "runtime.")) return false;
  take(function, "(*");
  const std::string_view last = after_last(function, '.');
  return last.empty() || !is_upper(function.front()) || !is_upper(last.front());
}

std::string_view name_of_status(GoStatus status) {
  switch (status) {
    case GoStatus::runnable:
      return "runnable";
    case GoStatus::running:
      return "running";
    case GoStatus::syscall:
      return "syscall";
    case GoStatus::copying_stack:
      return "copystack";
    case GoStatus::preempted:
      return "preempted";
    default:
      return "waiting";
  }
}

uint64_t word_on_stack(std::string_view stack, size_t offset, size_t size = 8) {
  uint64_t word = 0;
  if (offset + sizeof word <= stack.size()) std::memcpy(&word, stack.data() + offset, sizeof word);
  return size < sizeof word ? word & ((uint64_t{1} << 8 * size) - 1) : word;
}

uint64_t random_key() {
  std::random_device device;
  return uint64_t{device()} << 32U | device();
}

}  // namespace

TracebackWriter::TracebackWriter(const GoRuntime& runtime, std::function<void()> check_progress)
    : runtime_(runtime), check_progress_(std::move(check_progress)), digest_key_(random_key()) {}

void TracebackWriter::reset() {
  now_ = runtime_.nanoseconds();
  written_ = 0;
}

const TracebackWriter::Site* TracebackWriter::site_at(uint64_t pc, bool is_return_address) {
  const auto [entry, is_new] = sites_.try_emplace({pc, is_return_address});
  std::optional<Site>& site = entry->second;
  if (!is_new) return site ? &*site : nullptr;
  check_progress_();
  const auto instruction = runtime_.instruction_at(pc, is_return_address ? pc - 1 : pc);
  if (!instruction) return nullptr;
  const GoInstruction& known = *instruction;
  site.emplace(Site{known.shape, printed_name(known.frames.back().function)});
  for (const GoSourceFrame& frame : known.frames) {
    const std::string& name = frame.function;
    const bool has_offset = &frame == &known.frames.back() && pc > known.entry;
    const bool is_panic = is_one_of(name, {"runtime.gopanic", "runtime.sigpanic", "runtime.panicwrap"});
    site->calls.push_back({.opening = printed_name(name) + "(",
                           .closing = fmt::format(")\n\t{}:{}{}\n", on_one_line(frame.file), frame.line,
                                                  has_offset ? fmt::format(" +{:#x}", pc - known.entry) : ""),
                           // The semaphore is the one sure sign of which lock a goroutine waits for.
                           .is_shown = (contains(name, ".") && !is_unexported_in_runtime(name)) ||
                                       is_one_of(name, {"runtime.gopanic", "runtime.runFinalizers",
                                                        "runtime.runCleanups", "runtime.semacquire1"}),
                           .is_of_runtime = name.starts_with("runtime.") || name.starts_with("internal/runtime/"),
                           .is_wrapper = frame.is_wrapper,
                           .is_panic = is_panic});
  }
  const std::vector<GoArgument>& arguments = known.shape.arguments;
  site->shows_receiver = takes_pointer_first(site->function) && !arguments.empty() && arguments.front().is_live &&
                         arguments.front().size == 8;
  site->was_injected = is_one_of(site->function, {"runtime.asyncPreempt", "runtime.sigpanic", "runtime.debugCallV2"});
  return &*site;
}

TracebackWriter::Role TracebackWriter::role_of(const GoroutineCopy& goroutine) {
  const auto [role, is_new] = roles_.try_emplace(goroutine.start_pc, Role::program);
  const Site* start = is_new ? site_at(goroutine.start_pc, false) : nullptr;
  if (start == nullptr) return role->second;
  const std::string& name = start->function;
  if (is_one_of(name, {"runtime.runfinq", "runtime.runFinalizers", "runtime.runCleanups"})) {
    role->second = Role::finalizer;
  } else if (name.starts_with("runtime.") && !is_one_of(name, {"runtime.main", "runtime.corostart"})) {
    role->second = Role::runtime;
  }
  return role->second;
}

bool TracebackWriter::may_run_program_code(const GoroutineCopy& goroutine) {
  return goroutine.id != 0 && role_of(goroutine) != Role::runtime;
}

bool TracebackWriter::unwind(const GoroutineCopy& goroutine) {
  lines_.clear();
  std::string_view stack = goroutine.stack;
  uint64_t pc = goroutine.pc;
  for (bool is_return_address = true; !stack.empty();) {
    const Site* site = site_at(pc, is_return_address);
    if (site == nullptr) return false;
    const uint64_t sp = goroutine.sp + (goroutine.stack.size() - stack.size());
    if (site->shape.is_outermost) return sp == goroutine.outermost_sp;
    const size_t frame_bytes = site->shape.bytes;
    if (frame_bytes + sizeof pc > stack.size()) break;
    pc = word_on_stack(stack, frame_bytes);
    stack.remove_prefix(frame_bytes + sizeof pc);
    for (const Call& call : site->calls) lines_.push_back({site, &call, stack});
    is_return_address = !site->was_injected;
  }
  return goroutine.is_stack_cut && !lines_.empty();
}

void TracebackWriter::choose_lines() {
  shown_.clear();
  bool is_below_panic = false;
  for (const Line& line : lines_) {
    // A wrapper that panics has called nothing else to stand for it.
    if (line.call->is_shown && (!line.call->is_wrapper || is_below_panic)) shown_.push_back(line);
    is_below_panic = line.call->is_panic;
  }
  if (shown_.empty()) shown_ = lines_;
}

void TracebackWriter::write_header(const GoroutineCopy& goroutine, bool has_stack, std::string& text) {
  constexpr int64_t nanoseconds_per_minute = 60'000'000'000;
  const bool is_parked = goroutine.status == GoStatus::waiting || goroutine.status == GoStatus::leaked;
  const std::string_view reason = is_parked ? runtime_.wait_reason(goroutine.wait_reason) : "";
  fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}goroutine {} [{}"), written_++ > 0 ? "\n" : "", goroutine.id,
                 reason.empty() ? name_of_status(goroutine.status) : reason);
  if (goroutine.status == GoStatus::leaked) text += " (leaked)";
  if (!has_stack) text += unstopped_mark;
  const bool has_waited = (is_parked || goroutine.status == GoStatus::syscall) && goroutine.wait_since > 0 &&
                          goroutine.wait_since <= now_ - nanoseconds_per_minute;
  if (has_waited) text += fmt::format(", {} minutes", (now_ - goroutine.wait_since) / nanoseconds_per_minute);
  if (goroutine.is_locked_to_thread) text += ", locked to thread";
  text += "]:\n";
}

void TracebackWriter::write_line(const Line& line, uint64_t salt, std::string& text) const {
  const std::vector<GoArgument>& arguments = line.site->shape.arguments;
  text += line.call->opening;
  if (line.call != &line.site->calls.back()) {
    text += "...";
  } else if (!arguments.empty()) {
    const uint64_t first = word_on_stack(line.arguments, arguments.front().offset);
    const bool is_address = first >> 16U != 0 && first >> 47U == 0;
    if (line.site->shows_receiver && is_address)
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:#x}, "), first);
    uint64_t digest = salt;
    for (const GoArgument& argument : arguments)
      digest = absl::HashOf(digest, word_on_stack(line.arguments, argument.offset, argument.size), digest_key_);
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("_{:x}"), digest >> 48U);
  }
  text += line.call->closing;
}

// Go names the function that the statement was compiled into, and the line that it has in the source.
void TracebackWriter::write_creator(const GoroutineCopy& goroutine, std::string& text) {
  const Site* site = goroutine.id != 1 ? site_at(goroutine.go_pc, true) : nullptr;
  if (site == nullptr || site->shape.is_outermost) return;
  text.append("created by ").append(site->function);
  if (goroutine.parent_id != 0)
    fmt::format_to(std::back_inserter(text), FMT_COMPILE(" in goroutine {}"), goroutine.parent_id);
  text.append(site->calls.front().closing, 1);
}

bool TracebackWriter::write(const GoroutineCopy& goroutine, bool was_running, std::string& text) {
  constexpr size_t frames_at_each_end = 50;
  if (!unwind(goroutine)) return false;
  const auto is_of_runtime = [](const Line& line) { return line.call->is_of_runtime; };
  if (role_of(goroutine) == Role::finalizer && std::ranges::all_of(lines_, is_of_runtime)) return true;
  choose_lines();
  write_header(goroutine, true, text);
  const uint64_t salt = was_running ? static_cast<uint64_t>(now_) : 0;
  std::span<const Line> rest = shown_;
  const size_t inner = std::min(rest.size(), frames_at_each_end);
  for (const Line& line : rest.first(inner)) write_line(line, salt, text);
  rest = rest.subspan(inner);
  if (goroutine.is_stack_cut) {
    text += "...additional frames elided...\n";
    rest = {};
  } else if (rest.size() > frames_at_each_end) {
    text += fmt::format("...{} frames elided...\n", rest.size() - frames_at_each_end);
    rest = rest.last(frames_at_each_end);
  }
  for (const Line& line : rest) write_line(line, salt, text);
  write_creator(goroutine, text);
  return true;
}

void TracebackWriter::write_without_stack(const GoroutineCopy& goroutine, std::string& text) {
  write_header(goroutine, false, text);
  text += "\tgoroutine running on other thread; stack unavailable\n";
  write_creator(goroutine, text);
}

}  // namespace culprit
