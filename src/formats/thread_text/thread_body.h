#pragma once

#include "formats/java/dump_builder.h"
#include "formats/thread_text/thread_header.h"

namespace culprit {

// Reads the lines of one thread, from its header on: state, frames and locks, in any dialect.
class ThreadBodyReader {
 public:
  explicit ThreadBodyReader(DumpBuilder& builder) : builder_(builder) {}

  void begin(const ThreadHeader& header, uint32_t line);
  // Adds what a header says to the thread that is open.
  void apply(const ThreadHeader& header);
  bool claim(const Line& line);
  void end();

  // The stack has reached the method that a thread starts in, or says that it leaves the rest out.
  [[nodiscard]] bool has_whole_stack() const;

 private:
  bool claim_dashed(const Line& line);
  bool claim_lock(std::string_view text);
  bool claim_jrockit_lock(std::string_view text);
  bool claim_state(std::string_view text);
  bool claim_virtual_thread(const Line& line);
  bool claim_native_frame(const Line& line);
  bool claim_detail(std::string_view text);
  void read_wait_in_status(std::string_view status);
  void read_wait(std::string_view lock_and_owner);
  void mend_serviceability_locks();

  DumpBuilder& builder_;
  struct {
    bool has_bare_frames = false;
    bool is_serviceability = false;
    bool header_says_object_wait = false;
    bool is_in_synchronizers = false;
    bool is_elided = false;
  } seen_;
};

}  // namespace culprit
