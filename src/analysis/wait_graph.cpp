#include "analysis/wait_graph.h"

#include "analysis/go/go_wait_edges.h"
#include "analysis/wait_edges.h"

namespace culprit {

WaitGraph::WaitGraph(std::span<const Sighting> threads, const DumpTraits& traits)
    : first_(threads.data()),
      edges_(traits.is_of_goroutines ? find_go_wait_edges(threads) : find_wait_edges(threads)),
      roots_(threads.size()) {
  find_roots(threads, traits);
  HashMap<const Sighting*, size_t> cycle_of;
  for (size_t index = 0; index < cycles_.size(); ++index) {
    for (const Sighting* member : cycles_[index].threads) cycle_of[member] = index;
  }
  for (const Sighting& thread : threads) {
    const Sighting* root = &root_of(thread);
    if (root == &thread) continue;
    behind_[root].push_back(&thread);
    if (const size_t* cycle = find_in(cycle_of, root)) cycles_[*cycle].behind.push_back(&thread);
  }
}

void WaitGraph::find_roots(std::span<const Sighting> threads, const DumpTraits& traits) {
  std::vector<bool> is_visited(threads.size());
  Sightings path;
  for (const Sighting& start : threads) {
    path.clear();
    const Sighting* at = &start;
    for (; at != nullptr && !is_visited[index_of(*at)]; at = edge_of(*at).holder) {
      is_visited[index_of(*at)] = true;
      path.push_back(at);
    }
    if (at != nullptr && roots_[index_of(*at)] == nullptr)
      close_cycle({std::ranges::find(path, at), path.end()}, traits);
    // Twice, because the walk may have entered a ring that was then cut open.
    for (int pass = 0; pass < 2; ++pass) {
      for (auto step = path.rbegin(); step != path.rend(); ++step) {
        const Sighting*& root = roots_[index_of(**step)];
        const Sighting* holder = edge_of(**step).holder;
        if (root == nullptr) root = holder != nullptr ? roots_[index_of(*holder)] : *step;
      }
    }
  }
}

void WaitGraph::close_cycle(std::span<const Sighting* const> ring, const DumpTraits& traits) {
  WaitCycle cycle{.threads = {ring.begin(), ring.end()}};
  const Sighting* guessed_owner = nullptr;
  bool is_beyond_the_jvm = false;
  for (const Sighting* member : ring) {
    const WaitEdge& edge = edge_of(*member);
    cycle.is_certain &= edge.is_certain();
    cycle.is_of_locks &= edge.because == Because::owns_lock;
    cycle.has_class_init |= member->doing() == Doing::awaiting_class;
    if (edge.because == Because::is_in_section) guessed_owner = member;
    is_beyond_the_jvm |= edge.because != Because::owns_lock && edge.because != Because::is_in_section;
  }
  // A JVM that stops all threads reports cycles of exclusive locks itself. It did not, so the guess was wrong.
  if (guessed_owner != nullptr && !is_beyond_the_jvm && traits.is_atomic) {
    edges_[index_of(*guessed_owner)] = {};
    return;
  }
  std::rotate(cycle.threads.begin(), std::ranges::min_element(cycle.threads), cycle.threads.end());
  for (const Sighting* member : ring) roots_[index_of(*member)] = member;
  cycles_.push_back(std::move(cycle));
}

std::span<const Sighting* const> WaitGraph::behind(const Sighting& root) const {
  const Sightings* waiters = find_in(behind_, &root);
  return waiters != nullptr ? std::span(*waiters) : std::span<const Sighting* const>();
}

size_t WaitGraph::deadlocked() const {
  size_t count = 0;
  for (const WaitCycle& cycle : cycles_) count += cycle.is_of_locks ? cycle.threads.size() : 0;
  return count;
}

}  // namespace culprit
