// Pieces of findings about heap dumps.
#pragma once

#include "analysis/facts.h"
#include "diagnosis/finding.h"

namespace culprit {

// "`Baskets.OPEN`", or "900 `Thread` objects"
std::string holder_phrase(const Link& holder);
// "`Baskets.OPEN` holds 700 MiB, 72% of the live heap, in 390,000 `Basket` objects"
std::string describe_hoard(const Hoard& hoard, const HeapFacts& heap);
// Cites the path, and blames the field and the class.
void blame_hoard(const Hoard& hoard, const HeapFacts& heap, Finding& finding);

}  // namespace culprit
