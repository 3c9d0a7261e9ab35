#pragma once

#include "formats/jfr/chunk_list.h"
#include "model/recording.h"

namespace culprit {

// It and its events throw UsageError for a chunk that has changed on disk, or that no JVM would have written.
std::unique_ptr<PartEvents> open_chunk_events(const RandomFile& file, const ChunkPlace& place, bool shows_secrets,
                                              Dictionary& dictionary);

}  // namespace culprit
