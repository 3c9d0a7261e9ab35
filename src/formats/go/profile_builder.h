#pragma once

#include "formats/go/go_stack.h"

namespace culprit {

// What a pprof profile counts, as its text names it.
enum class Counted : uint8_t { goroutines, leaked_goroutines, threads, heap, mutex, block, contention };

// Turns the samples of a profile, text or binary, into the model: a dump of goroutines, a count of threads, or a
// `Profile`.
class ProfileBuilder {
 public:
  ProfileBuilder(Counted counted, GoForm form, uint32_t line, const ReadContext& context);

  [[nodiscard]] Counted counts() const { return counted_; }
  [[nodiscard]] EvidenceKind kind() const {
    return counted_ == Counted::goroutines ? EvidenceKind::thread_dump : EvidenceKind::profile;
  }
  Profile& profile() { return profile_; }

  void add(const GoStack& stack, double count, double amount, Symbol labels, uint32_t line);
  void finish(bool is_whole);

 private:
  const ReadContext& context_;
  Counted counted_;
  Profile profile_;
  ThreadDump dump_;
  double total_ = 0;
  bool is_past_limit_ = false;
};

}  // namespace culprit
