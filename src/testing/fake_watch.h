// Months in the life of a process, in a moment.
#pragma once

#include <functional>
#include <random>

#include "model/history.h"
#include "testing/examined.h"

namespace culprit {

inline constexpr double fake_mebibyte = 1 << 20;

// One moment of a simulated process. Its sample starts out as that of an idle JVM with a heap of 2 GiB.
struct FakeMoment {
  double days = 0;  // since it started
  double step_days = 0;
  double phase = 0;  // the time of the week at which it started, in days
  std::mt19937& dice;
  WatchSample sample;

  [[nodiscard]] double between(double low, double high) const;
  // How often something happens in this step, at so many a day.
  [[nodiscard]] double happenings(double a_day) const;
  // From 0 at night to 1 by day, and lower at weekends.
  [[nodiscard]] double load() const;
  void add_family(std::string name, double threads, double ended = 0, double pools = 0);
};

using FakeBehaviour = std::function<void(FakeMoment&)>;

class FakeWatch {
 public:
  explicit FakeWatch(FakeBehaviour behaviour, unsigned seed = 1, double step_seconds = 600);

  WatchSample next_sample();
  FakeWatch& run_until(double days);
  // Runs on, and asks the rules a hundred times on the way. Gives the first alarm and its day.
  std::optional<std::pair<double, std::string>> first_alarm_until(double days);

  WatchedRun& run() { return history.runs.back(); }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Examined examine() const { return Examined(std::vector<NamedText>{{"app.history", text()}}); }

  History history;

 private:
  FakeBehaviour behaviour_;
  std::mt19937 dice_;
  double phase_;
  double step_seconds_;
  double seconds_ = 0;
};

// So many executors a day, each with one thread, beside a web server's pool that follows the load.
FakeBehaviour leaking_executors(double a_day);

}  // namespace culprit
