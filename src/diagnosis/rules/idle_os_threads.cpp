#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/go_phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {

void check_idle_os_threads(const Facts& facts, Findings& findings) {
  const OsThreads threads(facts);
  if (!threads.count || !threads.idle || *threads.idle < threads.ordinary_count()) return;
  const bool may_be_foreign = threads.count->kind != GaugeKind::runtime_threads;
  Finding& finding = findings.emplace_back();
  finding.judgement = {Severity::warning, may_be_foreign ? Confidence::medium : Confidence::high};
  finding.follows = {Condition::threads_piling_up};
  finding.is_gradual = true;
  finding.title = fmt::format("{} of the process's {} are idle, left over from a burst of blocking calls",
                              format_count(static_cast<size_t>(*threads.idle)),
                              counted(static_cast<size_t>(threads.count->value), "OS thread"));
  finding.explanation =
      "The runtime never ends an idle thread. They use no CPU, and the next burst will use them again, but each keeps "
      "its stacks.";
  finding.cite(threads.count->quote, "the count of threads");
  if (const Snapshot* snapshot = threads.takers.snapshot) {
    finding.cite(snapshot->sightings.front(), std::nullopt,
                 fmt::format("in this dump, {} of {} take a thread", format_count(threads.takers.size()),
                             counted(snapshot->sightings.size(), "goroutine")));
  }
  weigh_thread_limit(threads, threads.count->value, std::nullopt, finding);
  if (may_be_foreign)
    finding.notes.emplace_back("this count is the kernel's, so it includes any threads that C libraries have started");
  finding.notes.emplace_back(ending_threads_note);
  finding.remedy =
      "Find the system call or C call that so many goroutines were in at once, and bound it with a semaphore. A "
      "restart frees the threads.";
  finding.remedy_as_effect = "Restart to free them, once the calls are bounded.";
  finding.gaps.push_back(
      {"Which call started the threads? No dump was taken during the burst, and `threadcreate` records no stacks.",
       fmt::format("while sleep 5; do {}; done", pprof_command("goroutine", "goroutines-$(date +%s).pb.gz"))});
}

}  // namespace culprit
