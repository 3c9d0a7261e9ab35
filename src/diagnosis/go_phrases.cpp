#include "diagnosis/go_phrases.h"

#include <fmt/core.h>

#include "base/wording.h"

namespace culprit {

std::string pprof_command(std::string_view profile, std::string_view file) {
  return fmt::format("curl -s 'localhost:6060/debug/pprof/{}' > {}", profile, file);
}

std::string goroutine_series_command() {
  return "for i in 1 2 3; do curl -s 'localhost:6060/debug/pprof/{goroutine?debug=2,threadcreate}' --create-dirs -o "
         "t$i/#1; sleep 30; done";
}

Gap heap_profiles_gap() {
  return {"Which code allocates what stays in the heap?",
          fmt::format("for i in 1 2 3; do {}; sleep 300; done", pprof_command("heap?gc=1", "heap-$i.pb.gz"))};
}

void cite_go_statement(const Sighting& goroutine, bool is_blamed, Finding& finding) {
  const Frame* statement = goroutine.goroutine->created_by;
  if (statement == nullptr) return;
  finding.cite(
      {goroutine.snapshot->dump->origin.path, goroutine.goroutine->created_line,
       fmt::format("{}:{}", statement->file.view(), statement->line.value_or(0)), "by " + statement->short_text()},
      "the `go` statement");
  if (is_blamed && look_up(*statement).library == nullptr) finding.blame(statement);
}

void weigh_thread_limit(const OsThreads& threads, double in_use, std::optional<double> per_second, Finding& finding) {
  // The crash is a finding of its own.
  if (threads.has_run_out) return;
  const std::string limit = fmt::format("the {}limit of {} threads", threads.limit_quote ? "" : "runtime's default ",
                                        format_count(static_cast<size_t>(threads.limit)));
  const double room = threads.limit - in_use;
  std::string effect =
      fmt::format("that is {} of {}", format_share(std::min(1.0, in_use / std::max(threads.limit, 1.0))), limit);
  if (room > 0 && per_second)
    effect += fmt::format(", at which the process dies; at this rate in about {}", format_duration(room / *per_second));
  finding.effects.push_back(std::move(effect));
  if (threads.limit_quote) finding.cite(*threads.limit_quote, "the limit");
  const bool is_urgent = room < threads.limit / 2 || (per_second && room / *per_second < seconds_per_day);
  if (is_urgent && finding.is_alarm() && finding.judgement.confidence != Confidence::low)
    finding.judgement.severity = Severity::critical;
}

}  // namespace culprit
