#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/format.h"
#include "formats/java/listing_builder.h"
#include "formats/java/lock_text.h"

namespace culprit {

inline constexpr DumpTraits management_traits{"ThreadMXBean"};
inline constexpr DumpTraits dump_file_traits{
    .tool = "Thread.dump_to_file", .lists_virtual_threads = true, .is_atomic = false};

// Names can hold secrets, so every one passes through here.
Symbol intern_thread_name(std::string_view text, const ReadContext& context);

// Turns what any JVM dialect says into the model, and mends what they all get wrong about locks.
class DumpBuilder {
 public:
  explicit DumpBuilder(const ReadContext& context) : context_(context), listing_(context.dictionary) {}

  // Each `begin` ends what was open before.
  ThreadDump& begin_dump(uint32_t line);
  // Adds the dump to the file's evidence, unless it has no thread.
  void end_dump();
  [[nodiscard]] bool has_dump() const { return has_dump_; }
  ThreadDump& dump() { return dump_; }

  Thread& begin_thread(std::string_view name, uint32_t line);
  void end_thread();
  [[nodiscard]] bool has_thread() const { return has_thread_; }
  Thread& thread() { return dump_.threads.back(); }

  // Returns false if the text is not a frame.
  bool add_frame(std::string_view text, FrameSyntax syntax, uint32_t line);
  [[nodiscard]] const std::vector<const Frame*>& frames() const { return listing_.frames(); }

  void hold(const LockText& lock, std::optional<uint32_t> depth);
  // Holds a monitor in the frame that was added last.
  void hold_in_last_frame(const LockText& lock);
  // Without a kind, it follows from the thread's state and top frame.
  void wait_for(const LockText& lock, std::optional<WaitKind> kind = std::nullopt);
  // Names the owner of the lock that the current thread waits for.
  void name_owner(OwnerText owner);

  [[nodiscard]] Symbol thread_name(std::string_view text) const { return intern_thread_name(text, context_); }
  Symbol class_name(std::string_view text);

 private:
  void resolve_owners();

  const ReadContext& context_;
  ListingBuilder listing_;
  ThreadDump dump_;
  bool has_dump_ = false;
  bool has_thread_ = false;
  std::vector<std::pair<ThreadIndex, OwnerText>> named_owners_;
};

}  // namespace culprit
