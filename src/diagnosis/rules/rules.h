// The checks, one to a file. rule.cpp lists them.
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

}  // namespace culprit
