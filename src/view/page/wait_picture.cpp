#include <deque>

#include "analysis/lock_queues.h"
#include "analysis/pinning.h"
#include "base/wording.h"
#include "diagnosis/phrases.h"
#include "view/page/page_parts.h"

namespace culprit {
namespace {

constexpr size_t most_wait_nodes = 60;

// Draws from the cycles and the longest queues outwards, for as long as there is room.
class WaitPainter {
 public:
  explicit WaitPainter(const Snapshot& snapshot) : waits_(snapshot.waits) {
    for (const Sighting& thread : snapshot.sightings) {
      if (const Sighting* holder = waits_.edge_of(thread).holder) {
        waiters_[holder].push_back(&thread);
      } else if (is_queued(thread)) {
        unowned_.push_back(&thread);
      }
    }
  }

  // Virtual threads that cannot start wait for the carriers, and those for what is pinned to them.
  void add_carriers(const CarrierLoad& load) {
    const size_t carriers = picture_.nodes.size();
    picture_.nodes.push_back({"carriers", "all in use", "blocked", load.carriers});
    if (const auto waiting = add_node(those(load.snapshot->threads, awaits_carrier)))
      picture_.edges.push_back({*waiting, carriers, "a carrier"});
    constexpr size_t most_sites = 6;
    const auto sites = group_by(load.pinned, [](const Sighting& thread) { return thread.activity; });
    for (const Sightings& alike : std::span(sites).first(std::min(sites.size(), most_sites)))
      picture_.edges.push_back({carriers, add_node(alike).value_or(carriers), "pinned by"});
  }

  WaitPicture paint() && {
    for (const WaitCycle& cycle : waits_.cycles()) add_cycle(cycle);
    Sightings roots;
    for (const auto& [holder, unused] : waiters_) {
      if (waits_.edge_of(*holder).holder == nullptr && !is_queued(*holder)) roots.push_back(holder);
    }
    std::ranges::stable_sort(roots, std::greater(), [&](const Sighting* root) { return waits_.behind(*root).size(); });
    add_waiters();
    for (const Sighting* root : roots) {
      if (add_node({root})) add_waiters();
    }
    for (const Sightings& queue : group_by(unowned_, [](const Sighting& thread) { return thread.awaited_lock(); })) {
      if (!has_room(2)) continue;
      picture_.nodes.push_back({"no holder shown", "", "idle"});
      add_groups(queue, picture_.nodes.size() - 1);
      add_waiters();
    }
    return std::move(picture_);
  }

 private:
  bool has_room(size_t nodes) {
    const bool fits = picture_.nodes.size() + nodes <= most_wait_nodes;
    picture_.omitted_nodes += fits ? 0 : nodes;
    return fits;
  }

  std::optional<size_t> add_node(const Sightings& threads) {
    if (!has_room(1)) return std::nullopt;
    const Sighting& first = *threads.front();
    std::string label = threads.size() == 1 ? name_of(first) : name_pattern(threads);
    std::erase(label, '`');
    if (label.empty() || label == "*") label = first.thread->is_virtual ? "virtual threads" : "threads";
    picture_.nodes.push_back(
        {label,
         std::string(activity_text(first)) + (first.site() != nullptr ? " in " + code(first.site()->short_text()) : ""),
         tone_of(first), threads.size()});
    if (threads.size() == 1) {
      positions_[&first] = picture_.nodes.size() - 1;
      left_.push_back(&first);
    }
    return picture_.nodes.size() - 1;
  }

  void add_edge(const Sighting& waiter, size_t from, size_t to, bool is_on_cycle) {
    const WaitEdge& edge = waits_.edge_of(waiter);
    picture_.edges.push_back(
        {from, to, awaited_lock_name(waiter), edge.holder != nullptr && !edge.is_certain(), is_on_cycle});
  }

  void add_cycle(const WaitCycle& cycle) {
    if (!has_room(cycle.threads.size())) return;
    for (const Sighting* member : cycle.threads) add_node({member});
    for (const Sighting* member : cycle.threads)
      add_edge(*member, positions_[member], positions_[waits_.edge_of(*member).holder], true);
  }

  // A waiter that others wait for gets a node of its own.
  void add_groups(const Sightings& waiters, size_t holder) {
    const auto identity = [&](const Sighting& thread) {
      return std::pair(thread.activity, waiters_.find(&thread) != nullptr ? &thread : nullptr);
    };
    for (const Sightings& alike : group_by(waiters, identity)) {
      if (positions_.contains(alike.front())) continue;
      if (const auto node = add_node(alike)) add_edge(*alike.front(), *node, holder, false);
    }
  }

  void add_waiters() {
    for (; !left_.empty(); left_.pop_front()) {
      if (const Sightings* waiters = waiters_.find(left_.front())) add_groups(*waiters, positions_[left_.front()]);
    }
  }

  const WaitGraph& waits_;
  Groups<const Sighting*, Sightings> waiters_;  // by holder
  Sightings unowned_;
  HashMap<const Sighting*, size_t> positions_;
  std::deque<const Sighting*> left_;
  WaitPicture picture_;
};

}  // namespace

WaitPicture wait_picture_of(const Snapshot& snapshot, const Facts& facts) {
  WaitPainter painter(snapshot);
  if (const Series* series = facts.virtual_threads()) {
    for (const CarrierLoad& load : carrier_loads_of(facts)) {
      if (load.snapshot == &series->last() && load.is_full() && load.unstarted > 0) painter.add_carriers(load);
    }
  }
  return std::move(painter).paint();
}

}  // namespace culprit
