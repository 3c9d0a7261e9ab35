#include "formats/thread_json/thread_json.h"

#include <fmt/core.h>

#include <array>

#include "base/scan.h"
#include "base/wording.h"
#include "formats/java/dump_builder.h"
#include "formats/java/java_version.h"
#include "input/envelope.h"
#include "input/json_events.h"

namespace culprit {
namespace {

bool opens_json_document(std::string_view text) {
  text = trim_left(text);
  return text.starts_with('{') || (take(text, "[") && trim_left(text).starts_with('{'));
}

// The members of a frame or lock object, which come in any order.
struct JsonPart {
  std::string class_name;
  std::string method;
  std::string file;
  std::optional<uint32_t> line;
  std::optional<uint32_t> depth;
  std::optional<LockId> lock;
  bool is_native = false;
};

class ThreadJsonListener : public JsonListener {
 public:
  ThreadJsonListener(const ReadContext& context, DumpBuilder& builder, const uint32_t& line, bool is_bare_array)
      : context_(context), builder_(builder), line_(line), is_bare_array_(is_bare_array) {}

  void open_object(std::string_view key) override {
    if (builder_.has_thread()) {
      if (++depth_in_thread_ == 1) part_ = {};
    } else if (key == "threads" || key == "value" || (is_bare_array_ && key.empty())) {
      builder_.begin_thread("", line_);
    }
  }

  void close_object(std::string_view key) override {
    if (!builder_.has_thread()) return;
    if (depth_in_thread_ == 0) return end_thread();
    if (--depth_in_thread_ > 0) return;
    if (key == "stackTrace") add_composed_frame();
    if (key == "lockedMonitors") builder_.hold({part_.lock, part_.class_name}, part_.depth.value_or(0));
    if (key == "lockedSynchronizers") builder_.hold({part_.lock, part_.class_name}, std::nullopt);
  }

  void value(std::string_view key, std::string_view text) override {
    if (!builder_.has_thread()) return read_dump_member(key, text);
    if (depth_in_thread_ == 0) read_thread_member(key, text);
    if (depth_in_thread_ == 1) read_part_member(key, text);
  }

 private:
  // JDK 21 does not mark virtual threads. They start in `VirtualThread.run`, or have no stack until they first run.
  void end_thread() {
    Thread& thread = builder_.thread();
    constexpr auto vm_threads = std::to_array<std::string_view>(
        {"Signal Dispatcher", "Notification Thread", "DestroyJavaVM", "Attach Listener", "JFR Recorder Thread"});
    if (builder_.dump().traits.lists_virtual_threads && thread.state == ThreadState::unknown) {
      const auto& frames = builder_.frames();
      thread.is_virtual = frames.empty() ? std::ranges::find(vm_threads, thread.name.view()) == vm_threads.end()
                                         : frames.back()->function.view() == "java.lang.VirtualThread.run";
    }
    builder_.end_thread();
  }

  void read_dump_member(std::string_view key, std::string_view text) {
    ThreadDump& dump = builder_.dump();
    if (key == "processId") dump.pid = whole_integer<uint32_t>(text);
    if (key == "time") dump.time = leading_timestamp(text);
    if (key == "runtimeVersion") dump.runtime = java_runtime(text, context_.dictionary.symbols);
    if (key == "container") dump.traits = dump_file_traits;
  }

  void read_thread_member(std::string_view key, std::string_view text) {
    Thread& thread = builder_.thread();
    if (key == "stack") {
      builder_.add_frame(text, FrameSyntax::java, line_);
    } else if (key == "name" || key == "threadName") {
      thread.name = builder_.thread_name(text);
    } else if (key == "tid" || key == "threadId") {
      thread.id = whole_integer(text);
    } else if (key == "state" || key == "threadState") {
      thread.state = thread_state_named(text);
    } else if (key == "virtual") {
      thread.is_virtual = text == "true";
    } else if (key == "daemon") {
      thread.is_daemon = text == "true";
    } else if (key == "carrier") {
      thread.mount_partner = whole_integer(text);
    } else if (key == "blockedCount" || key == "waitedCount") {
      thread.times_waited = thread.times_waited.value_or(0) + static_cast<uint32_t>(whole_integer(text).value_or(0));
    } else if (key == "blockedOn") {
      builder_.wait_for(parse_lock(text), WaitKind::monitor_entry);
    } else if (key == "waitingOn" || key == "lockName") {
      builder_.wait_for(parse_lock(text));
    } else if (key == "lockOwnerId") {
      builder_.name_owner({.id = whole_integer(text)});
    }
  }

  void read_part_member(std::string_view key, std::string_view text) {
    if (key == "className") {
      part_.class_name = text;
    } else if (key == "methodName") {
      part_.method = text;
    } else if (key == "fileName") {
      part_.file = text;
    } else if (key == "lineNumber") {
      part_.line = whole_integer<uint32_t>(text);
    } else if (key == "nativeMethod") {
      part_.is_native = text == "true";
    } else if (key == "moduleVersion" && builder_.dump().runtime.version.empty()) {
      builder_.dump().runtime = java_runtime(text, context_.dictionary.symbols);
    } else if (key == "identityHashCode") {
      part_.lock = LockId{whole_integer(text).value_or(0)};
    } else if (key == "depth" || key == "lockedStackDepth") {
      part_.depth = whole_integer<uint32_t>(text);
    } else if (key == "locks") {
      builder_.hold(parse_lock(text), part_.depth.value_or(0));
    } else if (key == "object") {
      builder_.wait_for(parse_lock(text), WaitKind::park);
    } else if (key == "owner") {
      builder_.name_owner({.id = whole_integer(text)});
    }
  }

  void add_composed_frame() {
    composed_.assign(part_.class_name).append(".").append(part_.method).append("(");
    composed_ += part_.is_native ? "Native Method" : part_.file.empty() ? "Unknown Source" : part_.file;
    if (part_.line) composed_.append(":").append(std::to_string(*part_.line));
    builder_.add_frame(composed_.append(")"), FrameSyntax::java, line_);
  }

  const ReadContext& context_;
  DumpBuilder& builder_;
  const uint32_t& line_;
  bool is_bare_array_;
  int depth_in_thread_ = 0;
  JsonPart part_;
  std::string composed_;
};

// Passes over what stands before the next document, and keeps the date of an HTTP response.
bool find_json_document(Source& source, uint32_t& line, std::optional<Timestamp>& date) {
  constexpr size_t lookahead = 64;
  LineReader lines(source);
  while (true) {
    for (auto next = source.peek(1); !next.empty() && is_space(next.front()); next = source.peek(1)) {
      line += next.front() == '\n' ? 1 : 0;
      source.consume(1);
    }
    if (opens_json_document(source.peek(lookahead))) return true;
    auto skipped = lines.next();
    if (!skipped) return false;
    ++line;
    if (take(skipped->text, "Date: ") || take(skipped->text, "date: ")) date = parse_worded_date(skipped->text);
  }
}

}  // namespace

bool is_thread_json(std::string_view head) {
  constexpr int most_lines_above = 40;
  for (int skipped = 0; skipped < most_lines_above && !opens_json_document(head); ++skipped) take_field(head, '\n');
  const bool has_threads =
      contains(head, "\"threadDump\"") || (contains(head, "\"threadName\"") && contains(head, "\"lockOwnerId\""));
  return opens_json_document(head) && has_threads && !has_envelope(head);
}

void read_thread_json(Source& source, const ReadContext& context) {
  DumpBuilder builder(context);
  uint32_t line = 1;
  std::optional<Timestamp> date;
  while (find_json_document(source, line, date)) {
    ThreadDump& dump = builder.begin_dump(line);
    dump.traits = management_traits;
    dump.time = std::exchange(date, std::nullopt);
    ThreadJsonListener listener(context, builder, line, source.peek(1) == "[");
    const std::string error = parse_json(source, line, listener);
    if (error.empty()) continue;
    dump.is_whole = false;
    context.add_problem(EvidenceKind::thread_dump,
                        fmt::format("{} at line {}, after {}", error, line, counted(dump.threads.size(), "thread")));
    break;
  }
  builder.end_dump();
}

}  // namespace culprit
