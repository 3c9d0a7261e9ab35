#include "heap/depth_first_walk.h"

#include <algorithm>

namespace culprit {

DepthFirstWalk::DepthFirstWalk(const HeapGraph& graph)
    : graph_(graph),
      roots_left_(graph.references(graph.root())),
      edge_marks_(*graph.workspace, graph.root() / run_objects + 2),
      is_found_(*graph.workspace, graph.links.size()),
      path_(*graph.workspace, graph.links.size()) {
  is_found_.set(no_object);
  for (const ObjectId object : roots_left_) is_found_.set(object);
  for (const TypeLayout& layout : graph.layouts)
    class_edges_.push_back(is_found_[layout.class_object] ? no_object : layout.class_object);
  for (size_t run = 1; run < edge_marks_.size(); ++run) {
    size_t object = std::min<size_t>(run * run_objects, graph.root());
    // The root ends this, and a long run of primitive arrays keeps the mark before.
    while (graph.layout_of(static_cast<ObjectId>(object)).shape == Shape::primitive_array &&
           ++object % run_objects != 0) {
    }
    const bool has_edges = graph.layout_of(static_cast<ObjectId>(object)).shape != Shape::primitive_array;
    edge_marks_[run] = has_edges ? graph.links[object] : edge_marks_[run - 1];
  }
}

// The walk waits for an object's link, and then again for its edges. A guess lets the two waits overlap.
[[gnu::always_inline]] inline void DepthFirstWalk::fetch_edges_early(ObjectId object) const {
  const uint32_t start = edge_marks_[object / run_objects];
  const uint32_t span = std::min(edge_marks_[object / run_objects + 1] - start, 64 * run_objects);
  const ObjectId* guess = graph_.edges.data() + start + span * (object % run_objects) / run_objects;
  constexpr std::ptrdiff_t line = 64 / sizeof(ObjectId);
  __builtin_prefetch(guess);
  __builtin_prefetch(guess + line);
  __builtin_prefetch(guess - line);
}

[[gnu::always_inline]] inline void DepthFirstWalk::push(Step step) {
  if (step.next != step.end) {
    path_[depth_++] = step;
  } else if (depth_ > 0 && path_[depth_ - 1].end == 0) {
    ++path_[depth_ - 1].next;
  } else {
    path_[depth_++] = {1, 0};
  }
}

// Writes at most two moves.
[[gnu::always_inline]] inline Move* DepthFirstWalk::enter(ObjectId object, Move* out) {
  fetch_edges_early(object);
  is_found_.set(object);
  const ObjectId its_class = class_edges_[graph_.object_types[object]];
  const std::span<const ObjectId> edges = graph_.references(object);
  if (edges.empty() && its_class == no_object) {
    *out++ = {Move::Kind::visit, object};
    return out;
  }
  *out++ = {Move::Kind::enter, object};
  const auto first = edges.empty() ? 0 : static_cast<uint32_t>(edges.data() - graph_.edges.data());
  push({first, first + static_cast<uint32_t>(edges.size())});
  if (its_class != no_object)
    is_found_[its_class] ? void(*out++ = {Move::Kind::meet, its_class}) : void(entering_ = its_class);
  return out;
}

// Follows the edges of the last step up to a new object, or else goes back.
[[gnu::always_inline]] inline Move* DepthFirstWalk::go_on(Move* out, const Move* limit) {
  constexpr uint32_t ahead = 16;
  const ObjectId* edges = graph_.edges.data();
  auto [next, end] = path_[--depth_];
  const auto stop = static_cast<uint32_t>(std::min<uint64_t>(end, next + static_cast<uint64_t>(limit - out)));
  for (; next < stop && is_found_[edges[next]]; ++next) {
    *out = {Move::Kind::meet, edges[next]};
    out += edges[next] != no_object ? 1 : 0;
  }
  if (next >= end) {
    *out++ = {Move::Kind::leave, end == 0 ? next : 1};
    // On the way back up a long path, what lies ahead is known.
    if (depth_ <= ahead) return out;
    __builtin_prefetch(edges + path_[depth_ - ahead].next);
    __builtin_prefetch(edges + path_[depth_ - ahead].end);
    return out;
  }
  if (next < stop) entering_ = edges[next++];
  push({next, end});
  // So it is in a long array.
  if (end - next > ahead) {
    __builtin_prefetch(&graph_.object_types[edges[next + ahead]]);
    __builtin_prefetch(&graph_.links[edges[next + ahead]]);
  }
  if (end - next > 4 * ahead) __builtin_prefetch(edges + graph_.links[edges[next + ahead / 4]]);
  return out;
}

std::span<const Move> DepthFirstWalk::next_moves(std::span<Move> room) {
  Move* out = room.data();
  for (const Move* limit = out + room.size() - 2; out < limit;) {
    if (entering_ != no_object) {
      out = enter(std::exchange(entering_, no_object), out);
    } else if (depth_ > 0) {
      out = go_on(out, limit);
    } else if (!roots_left_.empty()) {
      entering_ = std::exchange(roots_left_, roots_left_.subspan(1)).front();
    } else {
      break;
    }
  }
  return {room.data(), out};
}

}  // namespace culprit
