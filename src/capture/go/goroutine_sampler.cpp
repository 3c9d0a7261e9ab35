#include "capture/go/goroutine_sampler.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/workspace.h"

namespace culprit {

GoroutineSampler::GoroutineSampler(const Capture& capture)
    : capture_(capture), runtime_(capture.target), reader_(runtime_), writer_(runtime_) {}

GoSample GoroutineSampler::take() {
  constexpr size_t batch_size = 256;
  start_seconds_ = capture_.elapsed_seconds();
  file_ = std::make_shared<RandomFile>(open_temporary_file());
  text_.clear();
  writer_.reset();
  const std::vector<uint64_t> addresses = runtime_.goroutines();
  std::vector<GoroutineCopy> restless;
  for (size_t first = 0; first < addresses.size(); first += batch_size) {
    const auto batch = std::span(addresses).subspan(first, std::min(batch_size, addresses.size() - first));
    for (const GoroutineCopy& goroutine : reader_.read(batch)) {
      if (writer_.may_run_program_code(goroutine) && !writer_.write(goroutine, false, text_))
        restless.push_back(goroutine);
    }
    flush(1U << 20U);
    if (first % (16 * batch_size) == 0) check_progress();
  }
  write_restless(std::move(restless));
  flush(0);
  // The goroutines of a process that has just ended, or has become another program, look as if they had all ended.
  static_cast<void>(runtime_.goroutines());
  return {std::move(file_), writer_.written(), metrics()};
}

void GoroutineSampler::check_progress() const {
  constexpr double most_seconds = 30;
  capture_.wait_until(0);
  if (capture_.elapsed_seconds() > start_seconds_ + most_seconds) {
    throw CaptureError(fmt::format("reading the goroutines of process {} took more than {} s; try --pprof",
                                   capture_.target.pid(), most_seconds));
  }
}

// One at a time, a goroutine needs to rest for only microseconds. Even one that never blocks does so whenever the
// scheduler takes the processor from it, which is every 10 to 20 ms.
void GoroutineSampler::write_restless(std::vector<GoroutineCopy> restless) {
  constexpr double patience_seconds = 0.1;
  const auto is_settled = [&](GoroutineCopy& known) {
    const GoroutineCopy& now = reader_.read({&known.address, 1}).front();
    // One that has ended meanwhile is left out.
    if (now.id != known.id) return true;
    const bool was_running = known.status == GoStatus::running;
    if (!was_running) known = now;
    return writer_.write(now, was_running, text_);
  };
  const double deadline = capture_.elapsed_seconds() + patience_seconds;
  do {
    size_t kept = 0;
    for (GoroutineCopy& goroutine : restless) {
      if (!is_settled(goroutine)) restless[kept++] = goroutine;
    }
    restless.resize(kept);
  } while (!restless.empty() && capture_.elapsed_seconds() < deadline);
  for (const GoroutineCopy& goroutine : restless) writer_.write_without_stack(goroutine, text_);
}

void GoroutineSampler::flush(size_t least_bytes) {
  if (text_.size() < least_bytes) return;
  file_->append(text_);
  text_.clear();
}

std::string GoroutineSampler::metrics() const {
  std::string text =
      fmt::format("go_info{{version=\"{}\"}} 1\ngo_goroutines {}\n", runtime_.version(), writer_.written());
  if (const auto procs = runtime_.max_procs()) text += fmt::format("go_gomaxprocs {}\n", *procs);
  if (const auto counts = runtime_.thread_counts()) {
    text += fmt::format("go_threads {}\ngo_threads_idle {}\ngo_threads_limit {}\n", counts->threads, counts->idle,
                        counts->limit);
  }
  return text;
}

}  // namespace culprit
