#include "capture/hotspot/safepoint_watch.h"

#include <atomic>
#include <condition_variable>
#include <thread>

#include "base/failure.h"
#include "capture/hotspot/delay_tracker.h"

namespace culprit {

class SafepointWatch::Watcher {
 public:
  explicit Watcher(Capture& capture) : capture_(capture) {
    try {
      thread_ = std::thread([this] { run(); });
    } catch (const std::system_error& error) {
      failure_ = error.what();
    }
  }
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher() { end(); }

  [[nodiscard]] bool is_stalled() const { return is_stalled_; }

  void finish() {
    end();
    try {
      if (failure_.empty()) capture_.bundle.add("safepoints.txt", evidence_);
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    capture_.bundle.record({"safepoint watch", taken.count(), failure_});
  }

 private:
  void end() {
    {
      const std::scoped_lock lock(mutex_);
      is_ending_ = true;
    }
    wake_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

  // False once the watch is to end.
  bool rest() {
    std::unique_lock lock(mutex_);
    return !wake_.wait_for(lock, std::chrono::milliseconds(20), [&] { return is_ending_; });
  }

  void run() {
    try {
      hotspot::DelayTracker tracker(capture_.target);
      watch(tracker);
      evidence_ = tracker.finish();
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
    is_stalled_ = false;
  }

  // A look fails when a thread ends just as it is read. If most of them fail, silence would pass for health.
  void watch(hotspot::DelayTracker& tracker) {
    int balance = 0;
    std::string trouble;
    do {
      try {
        tracker.look();
        ++balance;
      } catch (const CaptureError& error) {
        if (!capture_.target.is_alive()) return;
        trouble = error.what();
        --balance;
      }
      is_stalled_ = tracker.is_stalled();
    } while (rest());
    if (balance < 0) throw CaptureError(trouble);
  }

  Capture& capture_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> is_stalled_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_ending_ = false;
  // These two belong to the thread until it has ended.
  std::string evidence_;
  std::string failure_;
  std::thread thread_;
};

SafepointWatch::SafepointWatch(Capture& capture) : watcher_(std::make_unique<Watcher>(capture)) {}

SafepointWatch::~SafepointWatch() = default;

bool SafepointWatch::is_stalled() const { return watcher_ != nullptr && watcher_->is_stalled(); }

void SafepointWatch::finish() {
  if (const auto watcher = std::move(watcher_)) watcher->finish();
}

}  // namespace culprit
