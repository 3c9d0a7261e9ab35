// A position is an object's place in the depth-first order, and a rank is a join's place among the joins in that order.
// An object's anchor is the nearest join at or above it in the search tree. Between the two, every object's
// semidominator is its parent, so an edge from the object matters only through the anchor, and through the deepest
// common ancestor of its two ends.
#include "heap/dominator_search.h"

#include <algorithm>
#include <array>

namespace culprit {
namespace {

class DominatorSearch {
 public:
  DominatorSearch(const HeapGraph& graph, const Joins& joins)
      : graph_(graph),
        joins_(joins),
        order_(*graph.workspace, graph.links.size()),

        targets_(*graph.workspace, joins.size()),
        ranked_(*graph.workspace, joins.size()),
        is_open_(joins.size()),
        is_found_(joins.size()),
        has_sole_children_(graph.links.size()) {
    for (const TypeLayout& layout : graph.layouts)
      class_targets_.push_back(layout.class_object == no_object ? nullptr
                                                                : &targets_[joins.number_of(layout.class_object)]);
  }

  Dominators run() && {
    search();
    find_semidominators();
    LargeArray<DominatedJoin> dominated = settle_joins();
    order_.shrink(positions_);
    return {std::move(order_), std::move(has_sole_children_), std::move(dominated)};
  }

 private:
  static constexpr size_t ahead = 20;

  // What the edges into a join have shown so far.
  struct Target {
    uint32_t rank;  // 0 until it is found; no edge leads to the root
    uint32_t semi;
    uint32_t semi_depth;
    uint32_t last_anchor;
  };
  struct Ranked {
    uint32_t position;
    uint32_t parent;  // the rank of its parent's anchor
    uint32_t objects;
    uint32_t semi;
  };
  struct Step {
    uint32_t position;
    uint32_t next_edge;
    uint32_t end_edge;
  };

  void search() {
    path_ = LargeArray<Step>(*graph_.workspace, graph_.links.size());

    ranked_[ranks_++] = {};
    is_open_[0] = true;
    push(graph_.root());
    while (depth_ > 0) {
      Step& step = path_[depth_ - 1];
      const ObjectId child = next_child(step);
      if (child != no_object) {
        enter(child);
        continue;
      }
      if (step.position == ranked_[anchor_].position) {
        is_open_[anchor_] = false;
        anchor_ = ranked_[anchor_].parent;
      }
      --depth_;
      if (depth_ <= ahead) continue;
      __builtin_prefetch(graph_.edges.data() + path_[depth_ - ahead].next_edge);
      __builtin_prefetch(graph_.edges.data() + path_[depth_ - ahead].end_edge);
    }
    path_ = {};
  }

  // Goes through the edges to objects that are already found, up to one that is not. They are noted in batches, so that
  // their targets are fetched side by side.
  ObjectId next_child(Step& step) {
    ObjectId child = no_object;
    while (child == no_object && step.next_edge < step.end_edge) {
      size_t count = 0;
      while (child == no_object && step.next_edge < step.end_edge && count < batch_.size()) {
        const ObjectId object = graph_.edges[step.next_edge++];
        if (object == no_object) continue;
        if (!joins_.has(object)) {
          child = object;
          break;
        }
        const uint32_t join = joins_.number_of(object);
        __builtin_prefetch(&targets_[join]);
        is_found_[join] ? void(batch_[count++] = &targets_[join]) : void(child = object);
      }
      fetch_ahead(child);
      if (step.end_edge - step.next_edge > ahead) fetch_ahead(graph_.edges[step.next_edge + ahead]);
      for (Target* target : std::span(batch_).first(count)) note_edge(*target);
    }
    return child;
  }

  // GCC drops calls of a function that only prefetches, unless it is inlined first.
  [[gnu::always_inline]] void fetch_ahead(ObjectId object) const {
    __builtin_prefetch(&graph_.object_types[object]);
    __builtin_prefetch(&graph_.links[object]);
  }

  void push(ObjectId object) {
    const std::span<const ObjectId> edges = graph_.references(object);
    const auto first = edges.empty() ? 0 : static_cast<uint32_t>(edges.data() - graph_.edges.data());
    path_[depth_++] = {positions_, first, first + static_cast<uint32_t>(edges.size())};
    order_[positions_++] = object;
  }

  // Also enters the object's class, and that one's, if they are new.
  void enter(ObjectId object) {
    while (true) {
      const uint32_t parent = path_[depth_ - 1].position;

      if (joins_.has(object)) {
        is_found_[joins_.number_of(object)] = true;
        targets_[joins_.number_of(object)] = {ranks_, parent, depth_ - 1, 0};
        ranked_[ranks_] = {positions_, anchor_, 0, 0};
        is_open_[anchor_ = ranks_++] = true;
      } else {
        has_sole_children_[parent] = true;
      }
      ++ranked_[anchor_].objects;
      push(object);
      Target* class_target = class_targets_[graph_.object_types[object]];
      if (class_target == nullptr) return;
      if (class_target->rank != 0) return note_edge(*class_target);
      object = graph_.layout_of(object).class_object;
    }
  }

  // An edge from the end of the path to a join that was found before.
  void note_edge(Target& target) {
    if (target.semi == 0) return;
    if (const uint32_t source = path_[depth_ - 1].position; source <= target.semi) {
      target.semi_depth = depth_ - 1;
      target.semi = source;
      return;
    }
    if (!is_open_[target.rank] && (target.semi_depth >= depth_ || path_[target.semi_depth].position != target.semi)) {
      const Step* below = std::ranges::upper_bound(path_.data(), path_.data() + std::min(depth_, target.semi_depth),
                                                   target.semi, {}, &Step::position);
      target.semi_depth = static_cast<uint32_t>(below - 1 - path_.data());
      target.semi = below[-1].position;
    }
    // Of two anchors on one path, the deeper says all that the other does.
    if (anchor_ <= std::max(target.rank, target.last_anchor)) return;
    if (!is_open_[target.last_anchor]) earlier_anchors_.emplace_back(target.rank, target.last_anchor);
    target.last_anchor = anchor_;
  }

  void find_semidominators() {
    struct Link {
      uint32_t ancestor;
      uint32_t least_semi;  // on the way there
    };
    LargeArray<Link> links(*graph_.workspace, ranks_);
    // Until a join is linked, its place holds its last anchor.
    for (const Target& target : targets_.all()) links[target.rank] = {target.last_anchor, target.semi};
    targets_ = {};
    std::ranges::sort(earlier_anchors_, std::greater());
    std::vector<uint32_t> way;
    const auto least_semi_above = [&](uint32_t anchor, uint32_t rank) {
      for (uint32_t at = anchor; links[at].ancestor > rank; at = links[at].ancestor) way.push_back(at);
      for (; !way.empty(); way.pop_back()) {
        Link& link = links[way.back()];
        link = {links[link.ancestor].ancestor, std::min(link.least_semi, links[link.ancestor].least_semi)};
      }
      return links[anchor].least_semi;
    };
    auto edge = earlier_anchors_.begin();
    for (uint32_t rank = ranks_; rank-- > 1;) {
      if (rank > ahead) __builtin_prefetch(&links[links[rank - ahead].ancestor]);
      if (rank > ahead) __builtin_prefetch(&links[links[links[rank - ahead / 2].ancestor].ancestor]);
      if (earlier_anchors_.end() - edge > std::ptrdiff_t{ahead}) __builtin_prefetch(&links[edge[ahead].second]);
      auto [last_anchor, semi] = links[rank];
      if (last_anchor != 0) semi = std::min(semi, least_semi_above(last_anchor, rank));
      for (; edge != earlier_anchors_.end() && edge->first == rank; ++edge)
        semi = std::min(semi, least_semi_above(edge->second, rank));
      links[rank] = {ranked_[rank].parent, ranked_[rank].semi = semi};
    }
    earlier_anchors_ = {};
  }

  // Turns each join's `semi` into its dominator, and its `parent` into that one's anchor.
  LargeArray<DominatedJoin> settle_joins() {
    // Pointers that skip ahead by skew-binary distances keep a deep tree from taking quadratic time.
    struct Skip {
      uint32_t to;
      uint32_t depth;
    };
    LargeArray<Skip> skips(*graph_.workspace, ranks_);
    for (uint32_t rank = 1; rank < ranks_; ++rank) {
      Ranked& join = ranked_[rank];
      const uint32_t semi = join.semi;
      while (ranked_[join.parent].position > semi) {
        const uint32_t far = skips[join.parent].to;
        const bool can_skip = ranked_[far].position > semi;
        if (!can_skip) join.semi = std::min(semi, ranked_[join.parent].semi);
        join.parent = can_skip ? far : ranked_[join.parent].parent;
      }
      const Skip& above = skips[join.parent];
      const bool is_even =
          above.depth - skips[above.to].depth == skips[above.to].depth - skips[skips[above.to].to].depth;
      skips[rank] = {is_even ? skips[above.to].to : join.parent, above.depth + 1};
    }
    LargeArray<DominatedJoin> dominated(*graph_.workspace, ranks_ - 1);
    for (uint32_t rank = ranks_; rank-- > 1;) {
      const Ranked& join = ranked_[rank];
      ranked_[join.parent].objects += join.objects;
      dominated[rank - 1] = {order_[join.semi], order_[join.position], join.objects};
    }
    return dominated;
  }

  const HeapGraph& graph_;
  const Joins& joins_;
  LargeArray<ObjectId> order_;

  LargeArray<Target> targets_;
  LargeArray<Ranked> ranked_;
  LargeArray<Step> path_;
  std::vector<bool> is_open_;   // by rank: whether the join is on the path
  std::vector<bool> is_found_;  // by number: small enough to stay in the cache
  std::vector<bool> has_sole_children_;
  std::array<Target*, 32> batch_{};
  std::vector<Target*> class_targets_;
  std::vector<std::pair<uint32_t, uint32_t>> earlier_anchors_;  // the ranks of an edge's target and anchor
  uint32_t positions_ = 0;
  uint32_t ranks_ = 0;
  uint32_t depth_ = 0;
  uint32_t anchor_ = 0;
};

}  // namespace

Dominators find_dominators(const HeapGraph& graph, const Joins& joins) { return DominatorSearch(graph, joins).run(); }

}  // namespace culprit
