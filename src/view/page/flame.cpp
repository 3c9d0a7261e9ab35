#include "view/page/flame.h"

#include <algorithm>

namespace culprit {
namespace {

struct FlameBox {
  const Frame* frame = nullptr;
  uint32_t depth = 0;
  double value = 0;
  std::vector<uint32_t> children;
};

// The first box stands for all stacks together.
std::vector<FlameBox> boxes_of(const Groups<const Stack*, double>& stacks) {
  std::vector<FlameBox> boxes(1);
  HashMap<std::pair<uint32_t, Symbol>, uint32_t> positions;
  for (const auto& [stack, value] : stacks) {
    constexpr size_t deepest = 256;
    uint32_t at = 0;
    boxes[at].value += value;
    for (size_t outer = 0; outer < std::min(stack->frames.size(), deepest); ++outer) {
      const Frame* frame = stack->frames[stack->frames.size() - 1 - outer];
      const auto [position, is_new] = positions.try_emplace({at, frame->function}, static_cast<uint32_t>(boxes.size()));
      if (is_new) {
        boxes[at].children.push_back(position->second);
        boxes.push_back({frame, static_cast<uint32_t>(outer)});
      }
      boxes[at = position->second].value += value;
    }
  }
  return boxes;
}

double narrowest_shown(const std::vector<FlameBox>& boxes) {
  constexpr size_t most_boxes = 8000;
  if (boxes.size() <= most_boxes) return 0;
  std::vector<double> values(boxes.size());
  std::ranges::transform(boxes, values.begin(), &FlameBox::value);
  std::ranges::nth_element(values, values.begin() + most_boxes, std::greater());
  return values[most_boxes];
}

}  // namespace

bool is_own_frame(const Frame& frame, Activities& activities) {
  const FrameFacts& known = activities.of(frame);
  return known.library == nullptr && !known.is_glue;
}

void FlameBuilder::add(const Stack& stack, double value) {
  if (value > 0 && !stack.frames.empty()) stacks_[&stack] += value;
}

Flame FlameBuilder::finish(Flame titled, Activities& activities) && {
  std::vector<FlameBox> boxes = boxes_of(stacks_);
  const double narrowest = narrowest_shown(boxes);
  titled.total = boxes.front().value;
  HashMap<Symbol, uint32_t> indexes;
  for (std::vector<uint32_t> left{0}; !left.empty();) {
    FlameBox& box = boxes[left.back()];
    left.pop_back();
    std::erase_if(box.children, [&](uint32_t child) { return boxes[child].value <= narrowest; });
    std::ranges::stable_sort(box.children, {}, [&](uint32_t child) { return boxes[child].value; });
    left.insert(left.end(), box.children.begin(), box.children.end());
    if (box.frame == nullptr) continue;
    const auto [index, is_new] = indexes.try_emplace(box.frame->function, static_cast<uint32_t>(indexes.size()));
    if (is_new) {
      titled.frames.texts.push_back(box.frame->function.str());
      titled.frames.is_own.push_back(is_own_frame(*box.frame, activities) ? 1 : 0);
    }
    titled.depths.push_back(box.depth);
    titled.frame_indexes.push_back(index->second);
    titled.values.push_back(box.value);
  }
  return titled;
}

}  // namespace culprit
