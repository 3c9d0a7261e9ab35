#include "capture/go/go_capture.h"

#include <fmt/chrono.h>

#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"
#include "capture/go/goroutine_sampler.h"
#include "capture/go/pprof_client.h"
#include "formats/go/traceback.h"

namespace culprit {
namespace {

// `debug=2` stops the process for all the time that it takes to print, which goes by the number of frames.
constexpr uint64_t most_traceback_bytes_to_stop_for = 512U << 10U;
// With no other source of ids and `go` statements, they are worth a longer pause.
constexpr double most_frames_to_stop_for = 50'000;

constexpr std::string_view gzip_start = "\x1F\x8B";

std::string time_of_sample() {
  const auto now = std::chrono::system_clock::now();
  const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(now.time_since_epoch()).count() % 1000;
  return fmt::format("{:%FT%T}.{:03}Z\n", fmt::gmtime(std::chrono::system_clock::to_time_t(now)), milliseconds);
}

// Each stack of a `debug=1` profile opens with `40 @ 0x43a0f6 0x40671b`: its count and its frames.
double frames_in_profile(std::string_view text) {
  double frames = 0;
  while (!text.empty()) {
    std::string_view line = take_field(text, '\n');
    if (const auto count = take_decimal(line); count && take(line, " @"))
      frames += *count * static_cast<double>(std::ranges::count(line, ' '));
  }
  return frames;
}

class GoCapture {
 public:
  explicit GoCapture(Capture& capture) : capture_(capture) {
    if (!capture.options.pprof_url.empty()) endpoint_ = parse_pprof_url(capture.options.pprof_url);
  }

  void run() {
    capture_.progress.begin("Sampling goroutines");
    if (capture_.options.takes_heap && !endpoint_)
      capture_.bundle.record({"heap profile", 0, "a Go process gives one only through --pprof URL"});
    const double start = capture_.elapsed_seconds();
    const int samples = capture_.options.seconds > 0 ? 3 : 1;
    for (int index = 0; index < samples; ++index) {
      capture_.wait_until(start + capture_.options.seconds * index / 2);
      folder_ = fmt::format("t{}/", index + 1);
      const std::string time = time_of_sample();
      take_goroutines();
      capture_.bundle.add(folder_ + "time.txt", time);
      sample_os(capture_, folder_);
      save_profile("threadcreate");
      save_profile("heap");
    }
    // Only a program that was built for it offers this one.
    if (const auto index = endpoint_ ? fetch_pprof(*endpoint_, "", capture_.progress).body : "";
        contains(index, "goroutineleak")) {
      capture_.options.announce("asking for the profile of leaked goroutines, which runs one garbage collection");
      save_profile("goroutineleak");
    }
  }

 private:
  std::optional<GoSample> read_memory() {
    std::optional<GoSample> sample;
    if (!memory_failure_.empty()) return sample;
    capture_.attempt("reading of goroutines", [&] {
      try {
        if (!sampler_) sampler_.emplace(capture_);
        sample = sampler_->take();
      } catch (const CaptureError& error) {
        capture_.wait_until(0);
        throw StepError(memory_failure_ = error.what());
      }
    });
    return sample;
  }

  // Nothing unless the answer opens as expected: a server can give its home page for any path.
  std::optional<std::string> fetch(const std::string& page, std::string_view opening) {
    if (!endpoint_ || refused_pages_.contains(page)) return std::nullopt;
    const PprofEndpoint& endpoint = *endpoint_;
    PprofReply reply;
    const bool has_worked = capture_.attempt("pprof " + page, [&] {
      reply = fetch_pprof(endpoint, page, capture_.progress);
      capture_.wait_until(0);
      if (!reply.failure.empty()) throw StepError(pprof_failure_ = reply.failure);
      if (!reply.body.starts_with(opening))
        throw StepError(pprof_failure_ = endpoint.host + " sent something other than a profile; check the path");
    });
    if (has_worked) return std::move(reply.body);
    refused_pages_.insert(page);
    // A process that does not answer would cost the time limit again for each page.
    if (reply.status == 0) endpoint_.reset();
    return std::nullopt;
  }

  bool save_profile(const std::string& name) {
    const auto profile = fetch(name, gzip_start);
    if (profile) capture_.bundle.add(fmt::format("{}{}.pb.gz", folder_, name), *profile);
    return profile.has_value();
  }

  bool is_pause_short(const std::optional<GoSample>& sample) {
    if (sample) return sample->tracebacks->size() <= most_traceback_bytes_to_stop_for;
    const auto counts = fetch("goroutine?debug=1", "goroutine profile: total ");
    return counts && frames_in_profile(*counts) <= most_frames_to_stop_for;
  }

  // Only a stopped process shows the stack of every running goroutine for certain.
  std::optional<std::string> fetch_tracebacks(const std::optional<GoSample>& sample) {
    may_stop_ = may_stop_ && is_pause_short(sample);
    auto text = may_stop_ ? fetch("goroutine?debug=2", "goroutine ") : std::nullopt;
    if (text && text->size() >= pprof_limit_bytes) {
      capture_.bundle.record({"whole list from pprof", 0, "it cuts `debug=2` at 64 MiB, so another source was used"});
      text.reset();
    }
    may_stop_ = text.has_value();
    return text;
  }

  void take_goroutines() {
    const std::optional<GoSample> sample = read_memory();
    if (sample) capture_.bundle.add(folder_ + "metrics.txt", sample->metrics);
    if (const auto text = fetch_tracebacks(sample)) {
      capture_.bundle.add(folder_ + "goroutines.txt", *text);
    } else if (sample) {
      capture_.bundle.add(folder_ + "goroutines.txt", sample->tracebacks);
    } else if (!save_profile("goroutine")) {
      throw CaptureError(pprof_failure_.empty()
                             ? memory_failure_ +
                                   "; if it serves net/http/pprof, --pprof URL needs no access to its memory"
                             : fmt::format("{}; and {}", pprof_failure_, memory_failure_));
    }
  }

  Capture& capture_;
  std::optional<PprofEndpoint> endpoint_;
  std::optional<GoroutineSampler> sampler_;
  std::string folder_;
  HashSet<std::string> refused_pages_;
  bool may_stop_ = true;
  std::string memory_failure_;
  std::string pprof_failure_;
};

}  // namespace

void capture_go(Capture& capture) { GoCapture(capture).run(); }

}  // namespace culprit
