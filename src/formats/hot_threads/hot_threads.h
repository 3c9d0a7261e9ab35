// The hot threads of Elasticsearch and OpenSearch: per node, the busiest threads with a few sampled stacks each.
//
//   ::: {node-1}{4Kmf8EYORYas5rHMd7fTuw}{sjTVybI-Szad1lyh1ipg3A}{172.18.0.3}...
//      Hot threads at 2027-01-30T14:23:04.735Z, interval=500ms, busiestThreads=3, ignoreIdleThreads=true:
//
//      99.0% [cpu=97.2%, other=1.8%] (495ms out of 500ms) cpu usage by thread 'elasticsearch[node-1][search][T#3]'
//        10/10 snapshots sharing following 2 elements
//          app//org.apache.lucene.util.automaton.Operations.determinize(Operations.java:779)
//
// The bracket with `cpu=` came with version 7.16. A thread gets the first of its stacks.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_hot_threads_reader(const ReadContext& context);

}  // namespace culprit
