#include "formats/go/stack_tree.h"

#include "base/scan.h"

namespace culprit {

const GoStackTree::Step& GoStackTree::step(std::string_view call, const GoLocation& location) {
  key_.assign(call).append(location.text);
  if (const Step** known = find_in(steps_by_text_, key_)) return **known;
  std::string_view function = call;
  drop_suffix(function, "(");
  const bool takes_pointer = takes_pointer_first(function);
  const Frame* frame = intern_go_frame(function, location.file, location.line, context_);
  const auto& [text, made] = steps_.emplace_back(
      key_,
      Step{frame, context_.intern(call), context_.intern(location.text), takes_pointer, is_hidden_go_frame(*frame)});
  steps_by_text_.emplace(text, &made);
  return made;
}

GoStackTree::Node& GoStackTree::child(Node& parent, const Step& step, uint32_t line_offset) {
  Node*& node = children_[{&parent, &step, line_offset}];
  if (node == nullptr) {
    node = &nodes_.emplace_back(
        Node{step.call.view(), step.location.view(), &step, line_offset, &parent, nullptr, parent.newest_child});
    parent.newest_child = node;
  }
  return *node;
}

const GoStack& GoStackTree::stack_ending_at(Node& node, const Frame* created_by) {
  if (node.stack && node.created_by == created_by) return *node.stack;
  std::vector<PrintedFrame> printed;
  for (const Node* at = &node; at != &root_; at = at->parent)
    printed.push_back({at->step->frame, {at->line_offset, at->step->location}});
  std::ranges::reverse(printed);
  node.created_by = created_by;
  return node.stack.emplace(make_go_stack(printed, created_by, context_));
}

}  // namespace culprit
