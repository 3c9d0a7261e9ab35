#include "formats/go/profile_builder.h"

#include <fmt/core.h>

#include "base/wording.h"
#include "input/limits.h"

namespace culprit {
namespace {

// A mutex profile has the stacks that unlock, and a block profile those that wait.
ProfileKind kind_of_contention(const Profile& profile) {
  if (profile.samples.empty()) return ProfileKind::contention;
  const bool unlocks = std::ranges::any_of(profile.samples, [](const ProfileSample& sample) {
    return !sample.stack->frames.empty() && sample.stack->frames.front()->function.view().ends_with("nlock");
  });
  return unlocks ? ProfileKind::mutex : ProfileKind::block;
}

}  // namespace

ProfileBuilder::ProfileBuilder(Counted counted, GoForm form, uint32_t line, const ReadContext& context)
    : context_(context),
      counted_(counted),
      profile_{.origin = context.origin},
      dump_{.origin = context.origin,
            .line = line,
            .traits = goroutine_traits,
            .runtime = {.is_go = true},
            .go_form = form} {}

void ProfileBuilder::add(const GoStack& stack, double count, double amount, Symbol labels, uint32_t line) {
  total_ += count;
  if (counted_ == Counted::threads) return;
  if (counted_ != Counted::goroutines) {
    if (count > 0 || amount > 0) profile_.samples.push_back({stack.listing->stack, count, amount, line});
    return;
  }
  is_past_limit_ = is_past_limit_ || count > max_goroutines ||
                   (context_.dictionary.profiled_goroutines += static_cast<size_t>(count)) > max_goroutines;
  if (is_past_limit_) return;
  Thread thread;
  thread.line = line;
  const GoWait wait = stack.wait == GoWait::unknown ? GoWait::runnable : stack.wait;
  describe_goroutine(stack, wait, thread);
  dump_.threads.insert(dump_.threads.end(), static_cast<size_t>(count), thread);
  dump_.goroutines.resize(dump_.threads.size(), {.labels = labels, .wait = wait});
}

void ProfileBuilder::finish(bool is_whole) {
  switch (counted_) {
    case Counted::goroutines:
      if (is_past_limit_) {
        context_.add_problem(
            kind(), fmt::format("the profiles count more than {} in all, which is the limit; the rest was not read",
                                counted(max_goroutines, "goroutine")));
      }
      dump_.is_whole = is_whole && !is_past_limit_;
      dump_.time = profile_.time;
      if (!dump_.threads.empty()) context_.file.dumps.push_back(std::move(dump_));
      return;
    case Counted::threads:
      // Its stacks say nothing: the scheduler starts threads, on a stack that is not recorded.
      context_.file.os_samples.push_back(
          {.origin = context_.origin,
           .kind = EvidenceKind::profile,
           .runtime = dump_.runtime,
           .line = dump_.line,
           .time = profile_.time,
           .gauges = {{GaugeKind::runtime_threads, total_,
                       context_.quote(dump_.line, fmt::format("threadcreate profile: total {:.0f}", total_))}}});
      return;
    case Counted::leaked_goroutines:
      profile_.kind = ProfileKind::leaked;
      break;
    case Counted::heap:
      profile_.kind = ProfileKind::heap;
      break;
    case Counted::mutex:
      profile_.kind = ProfileKind::mutex;
      break;
    case Counted::block:
      profile_.kind = ProfileKind::block;
      break;
    case Counted::contention:
      profile_.kind = kind_of_contention(profile_);
  }
  context_.file.profiles.push_back(std::move(profile_));
}

}  // namespace culprit
