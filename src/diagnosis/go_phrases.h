// Pieces of sentences and commands for Go.
#pragma once

#include <string>

#include "analysis/go/os_threads.h"
#include "diagnosis/finding.h"

namespace culprit {

// Saves one profile from net/http/pprof, such as `heap` or `goroutine?debug=2`.
std::string pprof_command(std::string_view profile, std::string_view file);
// Three moments, each with its time, goroutines and threads.
std::string goroutine_series_command();
Gap heap_profiles_gap();

// Cites and blames the `go` statement that started the goroutine, if the dump has it.
void cite_go_statement(const Sighting& goroutine, bool is_blamed, Finding& finding);

// Says how near the limit on threads is, or when it will be reached, and raises the severity if that is soon.
void weigh_thread_limit(const OsThreads& threads, double in_use, std::optional<double> per_second, Finding& finding);

// What to know before ending threads on purpose.
inline constexpr std::string_view ending_threads_note =
    "a known workaround is to end threads, by letting goroutines exit under `runtime.LockOSThread`; that does not "
    "lower the peak, and it "
    "kills any child process that such a thread started with `Pdeathsig`";

}  // namespace culprit
