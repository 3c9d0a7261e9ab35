#include "capture/hotspot/surroundings.h"

#include <algorithm>

#include "capture/hotspot/x86.h"

namespace culprit::hotspot {
namespace {

class FlowGraph {
 public:
  // False if an instruction is unknown, or a jump leads into the middle of one.
  bool build(const MachineCode& code, Surroundings& found) {
    for (size_t at = 0; at < code.bytes.size();) {
      const auto instruction = decode_instruction(code.bytes.substr(at));
      if (!instruction) return false;
      nodes_.push_back({code.start + at, *instruction});
      classify(nodes_.back(), code, found);
      at += instruction->size;
    }
    for (size_t index = 0; index < nodes_.size(); ++index) {
      if (!link(index)) return false;
    }
    for (Node& node : nodes_) note_guarded_trap(node);
    return true;
  }

  [[nodiscard]] std::optional<size_t> index_of(uint64_t pc) const {
    const auto next = std::ranges::upper_bound(nodes_, pc, {}, &Node::address);
    if (next == nodes_.begin() || pc >= std::prev(next)->end()) return std::nullopt;
    return static_cast<size_t>(next - nodes_.begin() - 1);
  }

  void survey(size_t origin, Surroundings& found) const {
    const auto is_safepoint = [](const Node& node) { return node.safepoint != 0; };
    const std::vector<bool> ahead = reach({origin}, &Node::next, is_safepoint);
    const std::vector<bool> behind = reach({origin}, &Node::previous, is_safepoint);
    found.is_in_loop = ahead[origin] && !is_safepoint(nodes_[origin]);
    std::vector<bool> is_member(nodes_.size());
    std::vector<size_t> members;
    for (size_t index = 0; index < nodes_.size(); ++index) {
      const Node& node = nodes_[index];
      found.has_computed_jump |= ahead[index] && node.instruction.flow == Flow::computed_jump;
      found.goes_on |= ahead[index] && (node.instruction.flow == Flow::leave || (is_safepoint(node) && !node.is_trap));
      is_member[index] = index == origin || (ahead[index] && behind[index] && !is_safepoint(node));
      if (is_member[index]) members.push_back(index);
    }
    for (const size_t member : members) {
      const Node& node = nodes_[member];
      if (node.guarded_trap != 0) (found.is_in_loop ? found.inside : found.after).push_back(node.guarded_trap);
      for (const size_t next : node.next) found.has_plain_exit |= !is_member[next] && trap_ahead(next) == 0;
    }
    found.follows_entry = find_landmarks(members, is_member, &Node::previous, found.before);
    found.precedes_return = find_landmarks(members, is_member, &Node::next, found.after);
  }

 private:
  struct Node {
    uint64_t address = 0;
    Instruction instruction;
    uint64_t safepoint = 0;  // its landmark, if it is a poll, a call or a trap
    bool is_trap = false;
    uint64_t guarded_trap = 0;
    std::vector<size_t> next;
    std::vector<size_t> previous;

    [[nodiscard]] uint64_t end() const { return address + instruction.size; }
    [[nodiscard]] uint64_t target() const { return end() + instruction.distance.value_or(0); }
    [[nodiscard]] uint64_t landmark() const { return safepoint != 0 ? safepoint : guarded_trap; }
  };
  using Edges = std::vector<size_t> Node::*;

  static void classify(Node& node, const MachineCode& code, Surroundings& found) {
    if (node.instruction.flow == Flow::probe && code.has_position(node.address)) {
      found.polls.push_back(node.safepoint = node.address);
    } else if (node.instruction.flow == Flow::call && code.has_position(node.end())) {
      node.is_trap = node.instruction.distance && code.is_trap_handler(node.target());
      (node.is_trap ? found.traps : found.calls).push_back(node.safepoint = node.end());
    }
  }

  bool link(size_t index) {
    const auto connect = [&](size_t next) {
      nodes_[index].next.push_back(next);
      nodes_[next].previous.push_back(index);
    };
    const Node& node = nodes_[index];
    const Flow flow = node.instruction.flow;
    const bool goes_on = flow == Flow::onward || flow == Flow::probe || flow == Flow::branch || flow == Flow::call;
    if (goes_on && !node.is_trap && index + 1 < nodes_.size()) connect(index + 1);
    const auto target = flow == Flow::branch || flow == Flow::jump ? index_of(node.target()) : std::nullopt;
    if (target) connect(*target);
    return !target || nodes_[*target].address == node.target();
  }

  // The trap to which the code from here leads without any choice, or 0.
  [[nodiscard]] uint64_t trap_ahead(size_t index) const {
    constexpr int longest_way = 200;
    for (int steps = 0; steps < longest_way && nodes_[index].safepoint == 0 && nodes_[index].next.size() == 1; ++steps)
      index = nodes_[index].next.front();
    return nodes_[index].is_trap ? nodes_[index].safepoint : 0;
  }

  void note_guarded_trap(Node& node) const {
    if (node.next.size() < 2) return;
    for (const size_t next : node.next) node.guarded_trap = std::max(node.guarded_trap, trap_ahead(next));
  }

  // What is one step or more away, and not beyond a barrier.
  [[nodiscard]] std::vector<bool> reach(std::vector<size_t> pending, Edges edges,
                                        const std::function<bool(const Node&)>& is_barrier) const {
    std::vector<bool> is_reached(nodes_.size());
    while (!pending.empty()) {
      const Node& node = nodes_[pending.back()];
      pending.pop_back();
      for (const size_t other : node.*edges) {
        if (!is_reached[other] && !is_barrier(nodes_[other])) pending.push_back(other);
        is_reached[other] = true;
      }
    }
    return is_reached;
  }

  // Returns whether some way leaves the method without passing one.
  bool find_landmarks(const std::vector<size_t>& members, const std::vector<bool>& is_member, Edges edges,
                      std::vector<uint64_t>& landmarks) const {
    const std::vector<bool> is_reached = reach(members, edges, [](const Node& node) { return node.landmark() != 0; });
    bool is_open = false;
    for (size_t index = 0; index < nodes_.size(); ++index) {
      const Node& node = nodes_[index];
      if (!is_reached[index] && !is_member[index]) continue;
      if (!is_member[index] && node.landmark() != 0) {
        landmarks.push_back(node.landmark());
      } else if (edges == &Node::next) {
        is_open |= node.next.empty() && node.instruction.flow != Flow::halt;
      } else {
        is_open |= index == 0;
      }
    }
    return is_open || landmarks.empty();
  }

  std::vector<Node> nodes_;
};

}  // namespace

std::optional<Surroundings> surroundings_of(const MachineCode& code, uint64_t pc) {
  Surroundings found;
  FlowGraph graph;
  const auto origin = graph.build(code, found) ? graph.index_of(pc) : std::nullopt;
  if (!origin) return std::nullopt;
  graph.survey(*origin, found);
  return found;
}

}  // namespace culprit::hotspot
