// The events that are few: what the JVM says of itself, its periodic readings, threads' starts and ends, and old
// objects.
#pragma once

#include "formats/jfr/chunk_contents.h"

namespace culprit {

struct VmEventTarget {
  const JfrChunk& chunk;
  JfrNames& names;
  SymbolTable& symbols;
  ChunkContents& contents;
};

using VmEventReader = void (*)(const JfrValue& event, const VmEventTarget&);

// Null for any other event.
VmEventReader vm_event_reader(std::string_view event_name);

}  // namespace culprit
