#include "capture/outside/frame_names.h"

#include "base/failure.h"
#include "capture/hotspot/loop_search.h"

namespace culprit::hotspot {
namespace {

Position position_of_site(const Vm& vm, const Site& site) {
  if (site.is_recorded) return site.position;
  try {
    const Position found = locate(vm, *site.code, site.pc, true).position;
    return found.empty() ? site.position : found;
  } catch (const CaptureError&) {
    return site.position;
  }
}

}  // namespace

const std::vector<FrameNames::Name>& FrameNames::of(const Site& site) {
  if (const auto* known = find_in(names_, &site)) return *known;
  std::vector<Name> names;
  // A compiled method's entry has the line of its first bytecode.
  for (const JavaFrame& frame : frames_at(position_of_site(vm_, site), 0)) {
    const Bci bci = site.code != nullptr && site.is_recorded ? std::max(frame.scope.bci, 0) : frame.scope.bci;
    names.push_back({frame.scope, place_of(vm_, {frame.scope.method, bci})});
  }
  return names_[&site] = std::move(names);
}

}  // namespace culprit::hotspot
