// Flight Recorder files, as JDK 9 and later, 8u262 and later, async-profiler and other agents write them.
//
// A file is a row of chunks, and each chunk stands by itself: it has its own clock, types and constants.
//
//   header      68 bytes, big-endian: `FLR\0`, version, size, offsets, start time, duration, ticks (chunk_list.h)
//   records     each a size, which counts itself, and a type id, both varints
//     type 0    metadata: the name and fields of every type (metadata.h)
//     type 1    a checkpoint: constants by type and key, such as threads, stacks, methods and classes (chunk.h)
//     others    an event: the values of its type's fields, one after another, with no tags
//
// Nothing about an event is fixed, so fields are found by name, and one that a JDK lacks reads as absent. A constant
// can come long after the first event that uses it, so a chunk is walked twice. Events are in no order of time.
#pragma once

#include <string_view>

#include "formats/format.h"
#include "formats/read_settings.h"
#include "input/source.h"

namespace culprit {

bool is_jfr(std::string_view head);

void read_jfr(Source& source, const ReadContext& context, const ReadSettings& settings);

}  // namespace culprit
