#pragma once

#include <deque>

#include "formats/go/go_stack.h"
#include "formats/go/traceback_text.h"

namespace culprit {

// The stacks of a traceback, as a tree from the innermost frame outwards. Goroutines repeat each other, so the next
// line is nearly always one of the few that have come after this frame before, and a comparison reads it.
class GoStackTree {
 public:
  struct Step {
    const Frame* frame = nullptr;
    Symbol call;  // as printed, up to and with the bracket
    Symbol location;
    bool takes_pointer = false;  // a receiver, or the address of a semaphore
    bool is_hidden = false;
  };
  struct Node {
    std::string_view call;
    std::string_view location;
    const Step* step = nullptr;
    uint32_t line_offset = 0;
    Node* parent = nullptr;
    Node* newest_child = nullptr;
    Node* older_sibling = nullptr;
    // For a goroutine whose stack ends here:
    std::optional<GoStack> stack;
    const Frame* created_by = nullptr;
  };

  explicit GoStackTree(const ReadContext& context) : context_(context) {}

  Node& root() { return root_; }
  const Step& step(std::string_view call, const GoLocation& location);
  Node& child(Node& parent, const Step& step, uint32_t line_offset);
  const GoStack& stack_ending_at(Node& node, const Frame* created_by);

 private:
  const ReadContext& context_;
  Node root_;
  std::deque<Node> nodes_;
  std::deque<std::pair<std::string, Step>> steps_;
  TextMap<const Step*> steps_by_text_;
  HashMap<std::tuple<const Node*, const Step*, uint32_t>, Node*> children_;
  std::string key_;
};

}  // namespace culprit
