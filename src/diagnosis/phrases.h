// Pieces of sentences that several rules need.
#pragma once

#include <string>

#include "analysis/series.h"
#include "diagnosis/finding.h"

namespace culprit {

// `Ledger.debit`
std::string method_of(const Frame* frame);
// " in `Ledger.debit`", or nothing for a thread without a stack.
std::string in_site(const Sighting& thread);
// "thread" or "goroutine".
std::string_view noun_for(const Sighting& thread);
// `debit-1`, `#73` for a thread with no name, or "goroutine 73".
std::string name_of(const Sighting& thread);
// "`debit-1`" for one thread, else "198 `http-exec-*` threads".
std::string who(std::span<const Sighting* const> threads);
// "198 of 200 `http-exec-*` threads and `Finalizer`": by family, and set against the size of their pool.
std::string census(std::span<const Sighting* const> threads);
// "for 12 s" or "in 3 dumps".
std::string for_how_long(const Stall& stall);
// The class of the lock that a thread waits for, as a person knows it: `ReentrantLock`.
std::string awaited_lock_name(const Sighting& thread);
// "the `Account` lock", "the `ReentrantLock`" or "a lock".
std::string awaited_lock_phrase(const Sighting& thread);
// `advice`, followed by what the library at hand offers.
std::string with_library_advice(std::string advice, const Sighting& thread);

// Whether these threads are nearly all of a pool, or of a family that is no pool.
bool fill_their_pool(std::span<const Sighting* const> threads);
// The stall that all the threads share: the shortest.
Stall common_stall(std::span<const Sighting* const> threads);
// The thread with the stack that most of them have.
const Sighting& typical(std::span<const Sighting* const> threads);

// Cites the call that blocks and, below it, the library's frame and the application's own.
void cite_call_and_site(Finding& finding, const Sighting& thread, std::string call_label, std::string site_label);

}  // namespace culprit
