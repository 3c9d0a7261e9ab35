// `pool-starvation` and `resource-pool-exhausted` for Go, where a pool is usually a channel of the application's own.
#include "analysis/go/go_pools.h"

#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/go_phrases.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

void report_blocked_requests(const BlockedRequests& blocked, Findings& findings) {
  const Sighting& request = typical(blocked.requests);
  Finding& finding = findings.emplace_back();
  constexpr size_t outage = 20;
  finding.judgement = {blocked.requests.size() >= outage ? Severity::critical : Severity::warning, Confidence::medium};
  finding.subject = request.site()->text();
  finding.title = fmt::format("{} have been {}{} {}", who(blocked.requests), describe(request.doing()),
                              in_site(request), for_how_long(common_stall(blocked.requests)));
  finding.cite(request, request.activity->site(), "they wait here");
  finding.account_for(blocked.requests);
  if (blocked.others.empty()) {
    finding.title += ", and nothing is busy at the other end";
    finding.explanation =
        "If the channel is a semaphore or a pool, what it lent was never given back. If it is a queue, its receiver "
        "has ended or is stuck.";
    finding.remedy =
        "Give each slot back with `defer`, and keep the receiver alive. Wait in a `select` with the request's context.";
    finding.blame(request.site());
    return;
  }
  const Sighting& other = typical(blocked.others);
  finding.title += ", behind " + method_of(other.site());
  finding.explanation = "Those that could let them go on have not moved either.";
  finding.cite(
      other, other.activity->site(),
      fmt::format("{} {} {}", who(blocked.others), agree(blocked.others.size(), "is", "are"), describe(other.doing())));
  finding.remedy =
      fmt::format("Bound the wait{}. Let requests give up, in a `select` with their context.", in_site(other));
  finding.blame(other.site());
  finding.depend_on(blocked.others);
}

}  // namespace

void check_go_pool_exhausted(const Moment& moment, Findings& findings) {
  check_resource_pool_exhausted(moment, findings);
  for (const BlockedRequests& blocked : blocked_requests_in(moment.now, stall_seconds))
    report_blocked_requests(blocked, findings);
}

void check_go_pool_starvation(const Moment& moment, Findings& findings) {
  for (const Sightings& workers : starved_pools_in(moment.now, stall_seconds)) {
    const Sighting& worker = typical(workers);
    Finding& finding = findings.emplace_back();
    finding.judgement = {Severity::critical, Confidence::medium};
    finding.subject = worker.site()->text();
    finding.title = fmt::format("all {} workers in {} wait{} for tasks that most likely need a worker too",
                                format_count(workers.size()), code(worker.name()), in_site(worker));
    finding.explanation = fmt::format("None has moved {}, and no goroutine that they have started is alive.",
                                      for_how_long(common_stall(workers)));
    finding.remedy = "Run subtasks in the task itself, in goroutines of their own, or on another pool.";
    finding.cite(worker, worker.activity->site(), std::string(describe(worker.doing())));
    cite_go_statement(worker, false, finding);
    finding.blame(worker.site());
    finding.account_for(workers);
  }
}

}  // namespace culprit
