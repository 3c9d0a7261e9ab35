#pragma once

#include "capture/hotspot/frames.h"

namespace culprit::hotspot {

// The methods and lines of frames. It reads only what does not change, so the JVM need not stand still for it.
class FrameNames {
 public:
  struct Name {
    Scope scope;
    SourcePlace place;
  };

  explicit FrameNames(const Vm& vm) : vm_(vm) {}

  // The innermost first, and never empty.
  const std::vector<Name>& of(const Site& site);

 private:
  const Vm& vm_;
  std::map<const Site*, std::vector<Name>> names_;
};

}  // namespace culprit::hotspot
