#include "capture/go/goroutine_sampler.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/workspace.h"

namespace culprit {
namespace {

constexpr size_t goroutines_in_batch = 256;
constexpr size_t traceback_block_bytes = 1U << 20U;

}  // namespace

GoroutineSampler::GoroutineSampler(const Capture& capture)
    : capture_(capture), runtime_(capture.target), reader_(runtime_), writer_(runtime_, [this] { check_progress(); }) {}

GoSample GoroutineSampler::take() {
  start_seconds_ = capture_.elapsed_seconds();
  file_ = std::make_shared<RandomFile>(open_temporary_file());
  text_.clear();
  writer_.reset();
  const std::vector<uint64_t> addresses = runtime_.goroutines();
  std::deque<GoroutineCopy> restless;
  for (size_t first = 0; first < addresses.size(); first += goroutines_in_batch) {
    const auto batch = std::span(addresses).subspan(first, std::min(goroutines_in_batch, addresses.size() - first));
    for (const GoroutineCopy& goroutine : reader_.read(batch)) {
      if (writer_.may_run_program_code(goroutine) && !writer_.write(goroutine, false, text_))
        restless.push_back(goroutine);
    }
    flush(traceback_block_bytes);
    check_progress();
  }
  write_restless(std::move(restless));
  flush(0);
  // The goroutines of a process that has just ended, or has become another program, look as if they had all ended.
  static_cast<void>(runtime_.goroutines());
  return {std::move(file_), metrics()};
}

void GoroutineSampler::check_progress() const {
  constexpr double most_seconds = 30;
  capture_.wait_until(0);
  if (capture_.elapsed_seconds() > start_seconds_ + most_seconds) {
    throw CaptureError(
        fmt::format("reading the goroutines of process {} took more than {} s", capture_.target.pid(), most_seconds));
  }
}

// One at a time, a goroutine needs to rest for only microseconds. Even one that never blocks does so whenever the
// scheduler takes the processor from it, which is every 10 to 20 ms.
void GoroutineSampler::write_restless(std::deque<GoroutineCopy> restless) {
  constexpr double patience_seconds = 0.1;
  const size_t count = restless.size();
  const double deadline = capture_.elapsed_seconds() + patience_seconds;
  // Each gets at least one more try.
  for (size_t tries = 0; !restless.empty() && (tries < count || capture_.elapsed_seconds() < deadline); ++tries) {
    const GoroutineCopy known = restless.front();
    restless.pop_front();
    const GoroutineCopy& now = reader_.read({&known.address, 1}).front();
    const bool was_running = known.status == GoStatus::running;
    // One that has ended meanwhile is left out.
    if (now.id == known.id && !writer_.write(now, was_running, text_)) restless.push_back(was_running ? known : now);
    flush(traceback_block_bytes);
    if (tries < count && tries % goroutines_in_batch == 0) check_progress();
  }
  for (const GoroutineCopy& goroutine : restless) {
    writer_.write_without_stack(goroutine, text_);
    flush(traceback_block_bytes);
  }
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
