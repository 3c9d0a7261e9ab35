#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace culprit {

// A thread's state and the lines below it, innermost first.
struct FakeStack {
  std::string state;
  std::vector<std::string> lines;

  // Adds the callers: `com.shop.Ledger.debit:41` is a frame, and a line that starts with `-` is kept as it is.
  [[nodiscard]] FakeStack from(const std::vector<std::string>& callers) const;
  // The same, as a task of a `ThreadPoolExecutor`.
  [[nodiscard]] FakeStack in_task(const std::vector<std::string>& callers) const;
  // The same, in a request to Tomcat.
  [[nodiscard]] FakeStack in_request(const std::vector<std::string>& callers) const;
};

std::string locked(int lock);

// The tops of stacks, as JDK 17 prints them.
FakeStack running();
FakeStack sleeping();
FakeStack reading_socket();
FakeStack blocked(std::string_view frame, int lock);
FakeStack parked(std::string_view blocker, int lock, const std::vector<std::string>& jdk_frames);
FakeStack locking(int lock);
FakeStack write_locking(int lock);
FakeStack taking(int queue);
FakeStack getting_future(int future);
FakeStack awaiting_latch(int latch);
FakeStack joining(int thread);
FakeStack awaiting_class(std::string_view frame, std::string_view class_name = "");
FakeStack idle_worker(int queue);

struct FakeThread {
  std::string name;
  FakeStack stack;
  double born = 0.1;        // seconds after the process started
  double cpu_share = 0;     // since its birth
  std::vector<int> owns{};  // java.util.concurrent locks
};

struct FakeJvm {
  int release = 17;  // 8 prints neither CPU times nor ages
  int run = 1;       // dumps of different runs have different addresses
  // The threads at a time. A thread's id follows from its name and birth, and the unborn are left out.
  std::function<std::vector<FakeThread>(double uptime)> threads_at;

  [[nodiscard]] std::string dump(double uptime) const;
  [[nodiscard]] std::string dumps(const std::vector<double>& uptimes) const;
};

FakeJvm unchanging(const std::vector<FakeThread>& threads, int release = 17);

// Adds `count` threads whose names end in 1, 2 and so on.
void add_family(std::vector<FakeThread>& threads, int count, const FakeThread& pattern);

}  // namespace culprit
