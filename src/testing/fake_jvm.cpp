#include "testing/fake_jvm.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "base/timestamp.h"

namespace culprit {
namespace {

std::string frame_line(std::string_view frame) {
  if (frame.starts_with('-')) return std::string(frame);
  const std::string_view function = take_field(frame, ':');
  if (frame == "native") return fmt::format("at {}(Native Method)", function);
  return fmt::format("at {}({}.java:{})", function, before(after_last(before_last(function, '.'), '.'), "$"),
                     frame.empty() ? "1" : frame);
}

std::string object(int address, std::string_view class_name) {
  return fmt::format("<0x{:016x}> (a {})", address, class_name);
}

std::string thread_text(const FakeThread& thread, double uptime, int release) {
  constexpr uint64_t ids_per_millisecond = 100'000;
  const uint64_t id = static_cast<uint64_t>(thread.born * 1000) * ids_per_millisecond +
                      std::hash<std::string>()(thread.name) % ids_per_millisecond;
  const double age = uptime - thread.born;
  const std::string times =
      release > 8 ? fmt::format("cpu={:.2f}ms elapsed={:.2f}s ", 1 + thread.cpu_share * age * 1000, age) : "";
  const bool awaits_class = thread.stack.state == "RUNNABLE (class)";
  std::string text = fmt::format(
      "\"{}\" #{} prio=5 os_prio=0 {}tid=0x00007f0000001000 nid=0x{:x} {}  [0x00007f0000002000]\n   "
      "java.lang.Thread.State: {}\n",
      thread.name, id, times, 1000 + id % 4'000'037, awaits_class ? "in Object.wait()" : "runnable",
      before(thread.stack.state, " "));
  for (const std::string& line : thread.stack.lines) text += '\t' + line + '\n';
  text += "\n   Locked ownable synchronizers:\n";
  for (const int lock : thread.owns)
    text += "\t- " + object(lock, "java.util.concurrent.locks.ReentrantLock$NonfairSync") + '\n';
  return text + (thread.owns.empty() ? "\t- None\n\n" : "\n");
}

}  // namespace

FakeStack FakeStack::from(const std::vector<std::string>& callers) const {
  FakeStack longer = *this;
  for (const std::string& caller : callers) longer.lines.push_back(frame_line(caller));
  return longer;
}

FakeStack FakeStack::in_task(const std::vector<std::string>& callers) const {
  return from(callers).from({"java.util.concurrent.FutureTask.run", "java.util.concurrent.ThreadPoolExecutor.runWorker",
                             "java.util.concurrent.ThreadPoolExecutor$Worker.run", "java.lang.Thread.run"});
}

FakeStack FakeStack::in_request(const std::vector<std::string>& callers) const {
  return from(callers).from({"org.apache.catalina.connector.CoyoteAdapter.service",
                             "org.apache.tomcat.util.threads.TaskThread$WrappingRunnable.run", "java.lang.Thread.run"});
}

std::string locked(int lock) { return "- locked " + object(lock, "com.shop.Account"); }

FakeStack running() { return {"RUNNABLE"}; }
FakeStack sleeping() { return FakeStack{"TIMED_WAITING"}.from({"java.lang.Thread.sleep:native"}); }
FakeStack reading_socket() {
  return running().from({"sun.nio.ch.SocketDispatcher.read0:native", "sun.nio.ch.NioSocketImpl.read",
                         "java.net.Socket$SocketInputStream.read"});
}

FakeStack blocked(std::string_view frame, int lock) {
  return FakeStack{"BLOCKED"}.from({std::string(frame), "- waiting to lock " + object(lock, "com.shop.Account")});
}

FakeStack parked(std::string_view blocker, int lock, const std::vector<std::string>& jdk_frames) {
  FakeStack stack = FakeStack{"WAITING"}.from(
      {"jdk.internal.misc.Unsafe.park:native",
       "- parking to wait for  " + object(lock, fmt::format("java.util.concurrent.{}", blocker))});
  for (const std::string& frame : jdk_frames) stack = stack.from({"java.util.concurrent." + frame});
  return stack;
}

FakeStack locking(int lock) { return parked("locks.ReentrantLock$NonfairSync", lock, {"locks.ReentrantLock.lock"}); }
FakeStack write_locking(int lock) {
  return parked("locks.ReentrantReadWriteLock$NonfairSync", lock, {"locks.ReentrantReadWriteLock$WriteLock.lock"});
}
FakeStack taking(int queue) {
  return parked("locks.AbstractQueuedSynchronizer$ConditionObject", queue, {"LinkedBlockingQueue.take"});
}
FakeStack getting_future(int future) {
  return parked("FutureTask", future, {"FutureTask.awaitDone", "FutureTask.get"});
}
FakeStack awaiting_latch(int latch) { return parked("CountDownLatch$Sync", latch, {"CountDownLatch.await"}); }

FakeStack joining(int thread) {
  const std::string monitor = object(thread, "java.lang.Thread");
  return FakeStack{"WAITING"}.from(
      {"java.lang.Object.wait:native", "- waiting on " + monitor, "java.lang.Thread.join", "- locked " + monitor});
}

FakeStack awaiting_class(std::string_view frame, std::string_view class_name) {
  const FakeStack stack = FakeStack{"RUNNABLE (class)"}.from({std::string(frame)});
  return class_name.empty()
             ? stack
             : stack.from({fmt::format("- waiting on the Class initialization monitor for {}", class_name)});
}

FakeStack idle_worker(int queue) {
  return taking(queue).from({"java.util.concurrent.ThreadPoolExecutor.getTask",
                             "java.util.concurrent.ThreadPoolExecutor.runWorker",
                             "java.util.concurrent.ThreadPoolExecutor$Worker.run", "java.lang.Thread.run"});
}

std::string FakeJvm::dump(double uptime) const {
  constexpr double start_of_2030 = 1'893'456'000;
  std::string text = fmt::format("{}\nFull thread dump OpenJDK 64-Bit Server VM ({} mixed mode):\n\n",
                                 format_timestamp({start_of_2030 + uptime}),
                                 release > 8 ? fmt::format("{}.0.2+8", release) : "25.392-b08");
  text += fmt::format(
      "\"Reference Handler\" #2 daemon prio=10 {}tid=0x00007f{:02x}00000100 nid=0x{:x} runnable\n   "
      "java.lang.Thread.State: RUNNABLE\n\n",
      release > 8 ? fmt::format("cpu=0.10ms elapsed={:.2f}s ", uptime) : "", run, run);
  for (const FakeThread& thread : threads_at(uptime))
    text += thread.born <= uptime ? thread_text(thread, uptime, release) : "";
  return text +
         "\"VM Thread\" os_prio=0 tid=0x00007f0000000200 nid=0x3e7 runnable\n\nJNI global refs: 4, weak refs: 0\n\n";
}

std::string FakeJvm::dumps(const std::vector<double>& uptimes) const {
  std::string text;
  for (const double uptime : uptimes) text += dump(uptime);
  return text;
}

FakeJvm unchanging(const std::vector<FakeThread>& threads, int release) {
  return {.release = release, .threads_at = [threads](double /*uptime*/) { return threads; }};
}

void add_family(std::vector<FakeThread>& threads, int count, const FakeThread& pattern) {
  for (int number = 1; number <= count; ++number) {
    threads.push_back(pattern);
    threads.back().name += std::to_string(number);
  }
}

}  // namespace culprit
