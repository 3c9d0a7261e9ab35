// The checks. rule.cpp lists them.
#pragma once

#include "diagnosis/rule.h"

namespace culprit {

void check_class_init_deadlock(const Moment& moment, Findings& findings);
void check_cpu_starvation(const Facts& facts, Findings& findings);
void check_deadlock(const Moment& moment, Findings& findings);
void check_hot_loop(const Moment& moment, Findings& findings);
void check_lock_convoy(const Moment& moment, Findings& findings);
void check_pool_starvation(const Moment& moment, Findings& findings);
void check_resource_pool_exhausted(const Moment& moment, Findings& findings);
void check_stuck_io(const Moment& moment, Findings& findings);
void check_thread_leak(const Facts& facts, Findings& findings);
void check_virtual_thread_pinning(const Facts& facts, Findings& findings);

void check_allocation_stall(const Facts& facts, Findings& findings);
void check_classloader_leak(const Facts& facts, Findings& findings);
void check_concurrent_mode_failure(const Facts& facts, Findings& findings);
void check_degenerated_gc(const Facts& facts, Findings& findings);
void check_evacuation_failure(const Facts& facts, Findings& findings);
void check_explicit_gc(const Facts& facts, Findings& findings);
void check_finalizer_backlog(const Facts& facts, Findings& findings);
void check_heap_waste(const Facts& facts, Findings& findings);
void check_gc_thrash(const Facts& facts, Findings& findings);
void check_humongous_allocation(const Facts& facts, Findings& findings);
void check_jvm_crash(const Facts& facts, Findings& findings);
void check_long_gc_pause(const Facts& facts, Findings& findings);
void check_memory_leak(const Facts& facts, Findings& findings);
void check_metaspace_gc(const Facts& facts, Findings& findings);
void check_out_of_memory(const Facts& facts, Findings& findings);
void check_slow_safepoint(const Facts& facts, Findings& findings);

void check_go_crash(const Facts& facts, Findings& findings);
void check_go_deadlock(const Moment& moment, Findings& findings);
void check_go_gc_thrash(const Facts& facts, Findings& findings);
void check_go_memory_leak(const Facts& facts, Findings& findings);
void check_go_pool_exhausted(const Moment& moment, Findings& findings);
void check_go_pool_starvation(const Moment& moment, Findings& findings);
void check_goroutine_leak(const Facts& facts, Findings& findings);
void check_idle_os_threads(const Facts& facts, Findings& findings);
void check_locked_thread_leak(const Facts& facts, Findings& findings);
void check_thread_explosion(const Facts& facts, Findings& findings);

void check_descriptor_leak(const Facts& facts, Findings& findings);
void check_watched_classes(const Facts& facts, Findings& findings);
void check_watched_memory(const Facts& facts, Findings& findings);
void check_watched_safepoints(const Facts& facts, Findings& findings);
void check_watched_thrash(const Facts& facts, Findings& findings);
void check_watched_threads(const Facts& facts, Findings& findings);
void check_watched_throttling(const Facts& facts, Findings& findings);

// What the checks of a history share with those of other evidence.
// By the JVM's totals: the time to reach safepoints in all, on average, and as a share of all time.
bool are_safepoints_slow(double seconds, double mean_seconds, double share);
// Adds a finding without citations, unless the share of throttled periods is too small to tell of.
Finding* report_throttling(const Facts& facts, double share, Confidence confidence, Findings& findings);

}  // namespace culprit
