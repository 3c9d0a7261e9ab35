#include "formats/javacore/javacore.h"

#include <fmt/core.h>

#include <unordered_map>

#include "base/scan.h"
#include "base/wording.h"
#include "formats/java/dump_builder.h"
#include "formats/java/java_version.h"

namespace culprit {
namespace {

ThreadState javacore_state(std::string_view text) {
  const std::string_view state = take_while(text, is_upper);
  if (state == "R") return ThreadState::runnable;
  if (state == "B" || state == "MW") return ThreadState::blocked;
  if (state == "CW" || state == "P") return ThreadState::waiting;
  return state == "Z" ? ThreadState::terminated : ThreadState::unknown;
}

std::string_view quoted_name(std::string_view text) { return before_last(after(text, "\""), '"'); }

class JavacoreReader : public LineFormat {
 public:
  explicit JavacoreReader(const ReadContext& context) : context_(context), builder_(context) {}

  bool claim(const Line& line) override {
    std::string_view text = line.text;
    if (text.size() < 4 || !is_upper(text[1]) || !is_upper(text[2])) return false;
    const std::string_view tag = take_word(text);
    text = trim_left(text);
    const bool is_title = tag == "0SECTION" && text.starts_with("TITLE");
    if (is_title || (tag == "3XMTHREADINFO" && !builder_.has_dump())) begin_dump(line.number);
    if (!builder_.has_dump() || !(is_digit(tag.front()) || tag == "NULL")) return false;
    if (tag == "0SECTION") {
      has_all_threads_ |= !builder_.dump().threads.empty();
      builder_.end_thread();
    } else if (tag == "3XMTHREADINFO") {
      begin_thread(text, line.number);
    } else if (builder_.has_thread()) {
      read_thread_line(tag, text, line.number);
    } else if (!has_all_threads_) {
      read_process_line(tag, text, line.number);
      read_monitor_line(tag, text);
    }
    return true;
  }

  void finish() override {
    if (!builder_.has_dump()) return;
    ThreadDump& dump = builder_.dump();
    dump.is_whole = has_all_threads_;
    if (!has_all_threads_) {
      context_.add_problem(EvidenceKind::thread_dump, fmt::format("the javacore at line {} is cut short, after {}",
                                                                  dump.line, counted(dump.listed_threads(), "thread")));
    }
    if (dump.time && start_time_) dump.uptime_seconds = dump.time->seconds - start_time_->seconds;
    builder_.end_dump();
  }

 private:
  struct MonitorWait {
    std::string object;
    std::string owner;
    bool is_in_deadlock = false;
  };

  void begin_dump(uint32_t line) {
    finish();
    builder_.begin_dump(line).traits = {"javacore"};
    has_all_threads_ = false;
    start_time_.reset();
    first_header_.clear();
    monitor_waits_.clear();
  }

  void read_process_line(std::string_view tag, std::string_view text, uint32_t line) {
    ThreadDump& dump = builder_.dump();
    if (tag == "1TIDATETIME") {
      dump.time = leading_timestamp(trim(after(text, ":")));
    } else if (tag == "1TIFILENAME") {
      // Old javacores give the process id only here: javacore.DATE.TIME.PID.txt
      dump.pid = leading_integer<uint32_t>(after(after(after(text, "javacore."), "."), "."));
    } else if (tag == "1CISTARTTIME") {
      start_time_ = leading_timestamp(trim(after(text, ":")));
    } else if (tag == "1CISTARTNANO") {
      dump.run_fingerprint = leading_integer(after(text, ": "));
    } else if (tag == "1CIPROCESSID") {
      dump.pid = leading_integer<uint32_t>(after(text, ": "));
    } else if (tag == "1CIJAVAVERSION") {
      dump.runtime = java_runtime(after(text, "RE "), context_.dictionary.symbols);
    } else if (tag == "2CIUSERLIMIT" && text.starts_with("RLIMIT_NPROC")) {
      const auto limit = leading_decimal(after(text, "RLIMIT_NPROC"));
      if (!limit) return;
      context_.file.os_samples.push_back({.origin = context_.origin,
                                          .pid = dump.pid,
                                          .gauges = {{GaugeKind::thread_limit, *limit, context_.quote(line, text)}}});
    }
  }

  void read_monitor_line(std::string_view tag, std::string_view text) {
    if (tag == "3LKMONOBJECT") {
      monitor_ = {std::string(before(text, ": ")), std::string(quoted_name(text))};
    } else if (tag == "2LKREGMON" || tag == "1LKDEADLOCK") {
      monitor_ = {};
      reported_waiter_.clear();
    } else if (tag == "4LKDEADLOCKOBJ") {
      monitor_.object = before(text, ": ");
    } else if (tag == "2LKDEADLOCKTHR") {
      // The report is a chain: a thread, the object that it waits for, its owner, and so on.
      const std::string owner(quoted_name(text));
      if (!reported_waiter_.empty()) monitor_waits_[reported_waiter_] = {monitor_.object, owner, true};
      reported_waiter_ = owner;
    } else if (tag == "3LKWAITER" && !monitor_.object.empty()) {
      monitor_waits_[std::string(quoted_name(text))] = monitor_;
    }
  }

  void begin_thread(std::string_view text, uint32_t line) {
    const bool is_named = text.starts_with('"');
    const std::string_view name = is_named ? quoted_name(text) : text;
    const std::string_view attributes = after_last(text, '"');
    if (is_named && text == first_header_) builder_.dump().threads.front().is_listed = false;
    if (builder_.dump().threads.empty()) first_header_ = text;
    Thread& thread = builder_.begin_thread(name, line);
    thread.state = javacore_state(after(attributes, "state:"));
    thread.native_id = leading_integer<uint32_t>(after(attributes, "native ID:"));
    const MonitorWait* wait = find_in(monitor_waits_, std::string(name));
    if (wait == nullptr || (thread.state != ThreadState::blocked && !wait->is_in_deadlock)) return;
    thread.state = ThreadState::blocked;
    builder_.wait_for(parse_lock(wait->object), WaitKind::monitor_entry);
    if (!wait->owner.empty()) builder_.name_owner({.name = wait->owner});
  }

  void read_thread_line(std::string_view tag, std::string_view text, uint32_t line) {
    Thread& thread = builder_.thread();
    if (tag == "4XESTACKTRACE") {
      builder_.add_frame(text, FrameSyntax::javacore, line);
    } else if (tag == "5XESTACKTRACE") {
      builder_.hold_in_last_frame(parse_lock(after(text, "entered lock:")));
    } else if (tag == "3XMJAVALTHREAD") {
      thread.id = leading_integer(after(text, "getId:"));
      thread.is_daemon = contains(text, "isDaemon:true");
    } else if (tag == "3XMTHREADINFO1") {
      thread.native_id = leading_integer<uint32_t>(after(text, "thread ID:"));
    } else if (tag == "3XMCPUTIME") {
      thread.cpu_seconds = leading_decimal(after(text, "total:"));
    } else if (tag == "3XMTHREADBLOCK") {
      const WaitKind unparked = text.starts_with("Blocked") ? WaitKind::monitor_entry : WaitKind::notification;
      builder_.wait_for(parse_lock(after(text, " on:")), text.starts_with("Parked") ? WaitKind::park : unparked);
      builder_.name_owner(find_owner(text));
    } else if (tag == "1XMTHDSUMMARY") {
      has_all_threads_ = true;
      builder_.end_thread();
    }
  }

  const ReadContext& context_;
  DumpBuilder builder_;
  bool has_all_threads_ = false;
  std::optional<Timestamp> start_time_;
  std::string first_header_;
  MonitorWait monitor_;
  std::string reported_waiter_;
  std::unordered_map<std::string, MonitorWait> monitor_waits_;  // by the name of the waiting thread
};

}  // namespace

std::unique_ptr<LineFormat> make_javacore_reader(const ReadContext& context) {
  return std::make_unique<JavacoreReader>(context);
}

}  // namespace culprit
