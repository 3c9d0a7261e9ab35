// A position is an object's place in the depth-first order, and a rank is a join's place among the joins in that order.
// An object's anchor is the nearest join at or above it in the search tree. Between the two, every object's
// semidominator is its parent, so an edge from the object matters only through the anchor, and through the deepest
// common ancestor of its two ends.
#include "heap/dominator_search.h"

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "heap/depth_first_walk.h"
#include "heap/radix_sort.h"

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
        is_open_(*graph.workspace, joins.size()),
        is_on_path_(*graph.workspace, graph.links.size()),
        has_sole_children_(*graph.workspace, graph.links.size()) {}

  Dominators run(size_t jobs) && {
    search(jobs);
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
  struct AnchoredEdge {
    uint32_t target;  // both are ranks
    uint32_t anchor;
  };

  // One thread walks, while another replays the moves before.
  void search(size_t jobs) {
    path_ = LargeArray<uint32_t>(*graph_.workspace, graph_.links.size());
    ranked_[ranks_++] = {};
    is_open_.set(0);
    push(graph_.root());
    constexpr size_t block_moves = size_t{1} << 19U;
    LargeArray<Move> blocks(*graph_.workspace, 2 * block_moves);
    const auto walk = std::make_unique<DepthFirstWalk>(graph_);
    std::span<const Move> moves = walk->next_moves({blocks.data(), block_moves});
    for (size_t block = 1; !moves.empty(); block = 1 - block) {
      const std::span<const Move> earlier = moves;
      parallel_for(2, earlier.size() > block_moves / 2 ? jobs : 1, [&](size_t task) {
        task == 0 ? void(moves = walk->next_moves({blocks.data() + block * block_moves, block_moves}))
                  : replay(earlier);
      });
    }
    path_ = {};
    is_on_path_ = {};
  }

  void replay(std::span<const Move> moves) {
    // Each loop over a batch has its loads fetched side by side. A count of objects left is no larger than an id.
    constexpr size_t batch_moves = 128;
    std::array<Target*, batch_moves> targets{};
    for (; !moves.empty(); moves = moves.subspan(std::min(batch_moves, moves.size()))) {
      const std::span<const Move> batch = moves.first(std::min(batch_moves, moves.size()));
      for (size_t index = 0; index < batch.size(); ++index) {
        const ObjectId object = batch[index].value;
        Target* target = targets_.data() + joins_.number_of(object);
        __builtin_prefetch(targets[index] = joins_.has(object) ? target : &no_target_);
      }
      for (size_t index = 0; index < batch.size(); ++index) make(batch[index], *targets[index]);
    }
  }

  [[gnu::always_inline]] void make(Move move, Target& target) {
    if (move.kind == Move::Kind::meet) return note_edge(target);
    if (move.kind == Move::Kind::leave) {
      for (uint32_t left = move.value; left > 0; --left) leave();
      return;
    }
    const uint32_t parent = path_[depth_ - 1];
    if (&target != &no_target_) {
      target = {ranks_, parent, depth_ - 1, 0};
      ranked_[ranks_] = {positions_, anchor_, 0, 0};
      is_open_.set(anchor_ = ranks_++);
    } else {
      has_sole_children_.set(parent);
    }
    ++ranked_[anchor_].objects;
    push(move.value);
    if (move.kind == Move::Kind::visit) leave();
  }

  [[gnu::always_inline]] void push(ObjectId object) {
    is_on_path_.set(path_[depth_++] = positions_);
    order_[positions_++] = object;
  }

  [[gnu::always_inline]] void leave() {
    const uint32_t position = path_[--depth_];
    is_on_path_.clear(position);
    if (position != ranked_[anchor_].position) return;
    is_open_.clear(anchor_);
    anchor_ = ranked_[anchor_].parent;
  }

  // An edge from the end of the path to a join that was found before.
  [[gnu::always_inline]] void note_edge(Target& target) {
    if (target.semi == 0) return;
    if (const uint32_t source = path_[depth_ - 1]; source <= target.semi) {
      target.semi_depth = depth_ - 1;
      target.semi = source;
      return;
    }
    if (!is_on_path_[target.semi]) raise_onto_path(target);
    // Of two anchors on one path, the deeper says all that the other does.
    if (anchor_ <= std::max(target.rank, target.last_anchor)) return;
    if (!is_open_[target.last_anchor]) keep_anchor(target);
    target.last_anchor = anchor_;
  }

  // To the deepest common ancestor, which is mostly near.
  [[gnu::noinline]] void raise_onto_path(Target& target) {
    uint32_t high = std::min(depth_, target.semi_depth);
    uint32_t low = high - 1;
    for (uint64_t stride = 2; path_[low] > target.semi; stride *= 4)
      high = std::exchange(low, low - static_cast<uint32_t>(std::min<uint64_t>(low, stride)));
    const uint32_t* below = std::upper_bound(path_.data() + low, path_.data() + high, target.semi);
    target.semi_depth = static_cast<uint32_t>(below - 1 - path_.data());
    target.semi = below[-1];
  }

  [[gnu::noinline]] void keep_anchor(const Target& target) {
    if (earlier_count_ == earlier_anchors_.size()) {
      LargeArray<AnchoredEdge> larger(*graph_.workspace, 2 * earlier_count_ + graph_.edges.size() / 4 + 1);
      std::ranges::copy(earlier_anchors_.all(), larger.data());
      earlier_anchors_ = std::move(larger);
    }
    earlier_anchors_[earlier_count_++] = {target.rank, target.last_anchor};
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
    const std::span<AnchoredEdge> earlier(earlier_anchors_.data(), earlier_count_);
    radix_sort(earlier, [](const AnchoredEdge& edge) { return ~edge.target; });
    std::vector<uint32_t> way;
    const auto least_semi_above = [&](uint32_t anchor, uint32_t rank) {
      for (uint32_t at = anchor; links[at].ancestor > rank; at = links[at].ancestor) way.push_back(at);
      for (; !way.empty(); way.pop_back()) {
        Link& link = links[way.back()];
        link = {links[link.ancestor].ancestor, std::min(link.least_semi, links[link.ancestor].least_semi)};
      }
      return links[anchor].least_semi;
    };
    auto edge = earlier.begin();
    for (uint32_t rank = ranks_; rank-- > 1;) {
      if (rank > ahead) __builtin_prefetch(&links[links[rank - ahead].ancestor]);
      if (rank > ahead) __builtin_prefetch(&links[links[links[rank - ahead / 2].ancestor].ancestor]);
      auto [last_anchor, semi] = links[rank];
      if (last_anchor != 0) semi = std::min(semi, least_semi_above(last_anchor, rank));
      for (; edge != earlier.end() && edge->target == rank; ++edge) {
        if (earlier.end() - edge > std::ptrdiff_t{ahead}) {
          __builtin_prefetch(&links[edge[ahead].anchor]);
          __builtin_prefetch(&links[links[edge[ahead / 2].anchor].ancestor]);
        }
        semi = std::min(semi, least_semi_above(edge->anchor, rank));
      }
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
  LargeArray<uint32_t> path_;  // positions
  Bits is_open_;               // by rank: whether the join is on the path
  Bits is_on_path_;            // by position
  Bits has_sole_children_;
  Target no_target_{};
  LargeArray<AnchoredEdge> earlier_anchors_;
  size_t earlier_count_ = 0;
  uint32_t positions_ = 0;
  uint32_t ranks_ = 0;
  uint32_t depth_ = 0;
  uint32_t anchor_ = 0;
};

}  // namespace

Dominators find_dominators(const HeapGraph& graph, const Joins& joins, size_t jobs) {
  return DominatorSearch(graph, joins).run(jobs);
}

}  // namespace culprit
