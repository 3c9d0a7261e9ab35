#pragma once

#include "capture/capture.h"
#include "capture/jvm/attach.h"
#include "capture/jvm/scratch_folder.h"

namespace culprit {

// A flight recording of our own. It is stopped afterwards, and would end by itself soon after the capture.
class Flight {
 public:
  // Throws StepError if the JVM cannot record, or has too little room to do so safely.
  Flight(const Target& target, double seconds, const Patience& patience);

  // Throws StepError.
  std::shared_ptr<const RandomFile> land(const Patience& patience);

 private:
  const Target& target_;
  std::string name_ = "culprit-" + unique_suffix();
  bool is_stopped_ = false;
  std::optional<ScratchFolder> folder_;
};

}  // namespace culprit
