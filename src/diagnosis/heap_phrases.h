// Pieces of findings about heap dumps.
#pragma once

#include "analysis/facts.h"
#include "diagnosis/finding.h"

namespace culprit {

// "`Baskets.OPEN`", "a local of `Export.run` in thread `main`", or "900 `Thread` objects"
std::string holder_phrase(const Link& holder);
// "`Baskets.OPEN` holds 700 MiB, 72% of the live heap, in 390,000 `Basket` objects"
std::string describe_hoard(const Hoard& hoard, const HeapFacts& heap);
Quote quote_path(const HeapDump& dump, const std::vector<Link>& path);
// Blames a field, or the application's method that has a local.
void blame_link(const Link& link, Finding& finding);
// Cites the path, and blames the field and the class.
void blame_hoard(const Hoard& hoard, const HeapFacts& heap, Finding& finding);

}  // namespace culprit
