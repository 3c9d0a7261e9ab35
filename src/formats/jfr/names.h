#pragma once

#include "formats/jfr/value.h"
#include "model/recording.h"

namespace culprit {

// Turns the constants of one chunk into the model's threads, classes and stacks, each once.
class JfrNames {
 public:
  JfrNames(const JfrChunk& chunk, Dictionary& dictionary);

  Symbol intern(std::string_view text) { return dictionary_.symbols.intern(text); }
  Symbol text(const JfrValue& value);
  // As in Java source.
  Symbol class_name(const JfrValue& type);
  RecordedThread thread(const JfrValue& thread);
  // Without the frames of generated code that the JVM also hides in thread dumps.
  const Stack* stack(const JfrValue& trace) { return read_trace(trace).stack; }

  struct Trace {
    const Stack* stack = nullptr;
    uint32_t inlined_frames = 0;
  };
  Trace read_trace(const JfrValue& trace);

  // Of the stacks so far.
  [[nodiscard]] const std::vector<const Frame*>& synchronized_frames() const { return synchronized_frames_; }

 private:
  struct Method {
    Frame frame;
    bool is_hidden = false;
    bool is_synchronized = false;
  };

  Trace decode_frames(const JfrValue& frames);
  Method read_method(const JfrValue& method);
  // Null for a hidden one.
  const Frame* frame(const JfrField* method_field, uint64_t method_key, uint32_t line);

  const JfrChunk& chunk_;
  Dictionary& dictionary_;
  const Stack* no_stack_;
  // By where the constant starts
  HashMap<const void*, Symbol> texts_;
  HashMap<const void*, Symbol> classes_;
  HashMap<const void*, RecordedThread> threads_;
  HashMap<const void*, Trace> traces_;
  HashMap<uint64_t, Method> methods_;
  HashMap<std::pair<uint64_t, uint32_t>, const Frame*> frames_;
  std::vector<const Frame*> synchronized_frames_;
  Stack scratch_;
};

// The thread that an event is about.
JfrValue thread_of(const JfrValue& event);

}  // namespace culprit
