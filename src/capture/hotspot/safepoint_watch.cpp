#include "capture/hotspot/safepoint_watch.h"

#include <atomic>
#include <condition_variable>
#include <thread>

#include "base/failure.h"
#include "capture/hotspot/delay_tracker.h"

namespace culprit {

// A read of the process's memory blocks for as long as a page fault holds the lock on its mappings. The thread may
// therefore outlive the capture, and uses nothing of it.
class SafepointWatch::Watcher {
 public:
  explicit Watcher(pid_t pid) : target_(pid) {}

  [[nodiscard]] bool is_stalled() const { return is_stalled_; }

  void run() {
    std::string failure;
    try {
      hotspot::DelayTracker tracker(target_);
      watch(tracker);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    const std::scoped_lock lock(mutex_);
    is_stalled_ = false;
    failure_ = std::move(failure);
    changed_.notify_all();
  }

  // Returns the evidence so far, and what has gone wrong. Either may be empty.
  std::pair<std::string, std::string> end() {
    std::unique_lock lock(mutex_);
    is_ending_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, std::chrono::seconds(3), [&] { return failure_.has_value(); });
    return {evidence_, failure_.value_or("reading the process's memory hangs; look for a stuck file system or swap")};
  }

 private:
  // False once the watch is to end.
  bool rest() {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, std::chrono::milliseconds(20), [&] { return is_ending_; });
  }

  void publish(std::string evidence) {
    const std::scoped_lock lock(mutex_);
    evidence_ = std::move(evidence);
  }

  // A look fails when a thread ends just as it is read. If most of them fail, silence would pass for health.
  void watch(hotspot::DelayTracker& tracker) {
    constexpr size_t looks_between_copies = 25;
    size_t looks = 0;
    size_t failures = 0;
    std::string trouble;
    do {
      try {
        tracker.look();
      } catch (const CaptureError& error) {
        if (!target_.is_alive()) break;
        trouble = error.what();
        ++failures;
      }
      is_stalled_ = tracker.is_stalled();
      if (++looks % looks_between_copies == 0) publish(tracker.evidence());
    } while (rest());
    publish(tracker.evidence());
    if (2 * failures > looks) throw CaptureError(trouble);
  }

  Target target_;
  std::atomic<bool> is_stalled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_ending_ = false;
  std::string evidence_;
  std::optional<std::string> failure_;  // set once the thread is done
};

SafepointWatch::SafepointWatch(Capture& capture) : capture_(capture) {
  try {
    auto watcher = std::make_shared<Watcher>(capture.target.pid());
    // Otherwise the id may have passed to another process.
    if (!capture.target.is_alive()) return;
    std::thread([watcher] { watcher->run(); }).detach();
    watcher_ = std::move(watcher);
  } catch (const std::exception& error) {
    record(error.what());
  }
}

SafepointWatch::~SafepointWatch() {
  if (watcher_ != nullptr) watcher_->end();
}

bool SafepointWatch::is_stalled() const { return watcher_ != nullptr && watcher_->is_stalled(); }

void SafepointWatch::finish() {
  if (watcher_ == nullptr) return;
  auto [evidence, failure] = std::exchange(watcher_, nullptr)->end();
  try {
    if (!evidence.empty()) capture_.bundle.add("safepoints.txt", evidence);
  } catch (const CaptureError& error) {
    failure = error.what();
  }
  record(std::move(failure));
}

void SafepointWatch::record(std::string failure) const {
  capture_.bundle.record({"safepoint watch", stopwatch_.seconds(), std::move(failure)});
}

}  // namespace culprit
