// The part of `memory-leak` that reads recordings.
#pragma once

#include "analysis/heap/hoards.h"
#include "diagnosis/rule.h"

namespace culprit {

// Adds where the objects that pile up are allocated, or the gap that would show it. `growing` is the class that
// histograms point at and `hoard` what a heap dump does, if there are such.
void name_leak_origin(const Facts& facts, Symbol growing, const Hoard* hoard, Finding& finding);

}  // namespace culprit
