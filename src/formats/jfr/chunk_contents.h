#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/jfr/collections.h"
#include "model/recording.h"
#include "model/vm_settings.h"

namespace culprit {

// A thread dump can be many megabytes and few are needed, so only its place in the file is noted.
struct EmbeddedDump {
  double time = 0;
  uint64_t offset = 0;  // of its string
  uint64_t size = 0;
};

struct ThrottlingReading {
  double time = 0;
  double periods = 0;
  double throttled_periods = 0;
};

// What the JVM says of itself in every chunk.
struct JvmIdentity {
  std::optional<double> start_time;
  std::optional<uint32_t> pid;
  Runtime runtime;
  std::optional<uint32_t> hardware_threads;
  std::optional<uint32_t> container_processors;
  std::optional<uint32_t> carrier_parallelism;
  VmFlags flags;
};

// All that is kept of one chunk.
struct ChunkContents {
  ChunkPlace place;
  bool was_read = false;
  std::string problem;
  uint64_t events = 0;
  RecordingPart part;
  JvmIdentity jvm;
  JfrCollections collections;
  std::vector<EmbeddedDump> dumps;
  std::vector<ThrottlingReading> throttling;
};

ChunkContents read_chunk(const ChunkPlace& place, std::string_view bytes, const EventFilter& filter,
                         Dictionary& dictionary);

}  // namespace culprit
