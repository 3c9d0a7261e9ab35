#pragma once

#include "capture/capture.h"
#include "capture/jvm/attach.h"
#include "capture/jvm/scratch_folder.h"

namespace culprit {

// Watches the JVM for a moment, and gives the share of its cores that it uses if that is too much for its first
// recording. Starting the recorder redefines classes, upon which the JVM throws all its compiled code away. More is
// accepted where only a recording can name the cause: with virtual threads, or while threads multiply.
std::optional<double> load_against_recording(const Capture& capture, bool has_virtual_threads);

// A flight recording of our own. It is stopped afterwards, and would end by itself soon after the capture.
class Flight {
 public:
  // Throws StepError if the JVM cannot record.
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
