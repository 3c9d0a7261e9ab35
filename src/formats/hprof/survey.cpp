#include "formats/hprof/survey.h"

#include "base/parallel.h"
#include "input/limits.h"

namespace culprit {
namespace {

void survey_segment(FileWindow& window, const Chunk& segment, AddressIndex::Writer& writer, Survey& survey) {
  uint64_t objects = 0;
  uint64_t reference_bytes = 0;
  uint64_t address_bits = 0;
  Chunk chunk{segment.start, segment.start};
  while (chunk.end < segment.end) {
    const HeapRecord record = read_heap_record(window, chunk.end);
    if (record.end == 0 || record.end > segment.end) {
      if (survey.damage_offset == 0) survey.damage_offset = chunk.end;
      break;
    }
    if (!record.is_object()) {
      survey.roots.push_back({record.address, record.length, record.detail, static_cast<uint64_t>(record.tag)});
    } else if (record.address != 0) {
      if (record.tag == HeapTag::class_dump) survey.class_offsets.push_back(chunk.end);
      // The head leaves room for the two words that a list of references starts with.
      if (record.tag != HeapTag::primitive_array) reference_bytes += record.end - chunk.end;
      writer.add(record.address);
      ++objects;
      address_bits |= record.address;
      chunk.lowest_address = std::min(chunk.lowest_address, record.address);
      chunk.highest_address = std::max(chunk.highest_address, record.address);
    }
    chunk.end = record.end;
    if (chunk.end - chunk.start >= mebibyte / 4) survey.chunks.push_back(std::exchange(chunk, {chunk.end, chunk.end}));
  }
  if (chunk.end > chunk.start) survey.chunks.push_back(chunk);
  survey.objects += objects;
  survey.most_edges += reference_bytes / window.id_bytes + 1;
  survey.address_bits |= address_bits;
}

}  // namespace

Survey survey_heap(const RandomFile& file, const Outline& outline, AddressIndex& addresses, size_t jobs) {
  const size_t segments = outline.segments.size();
  constexpr size_t most_parts = 64;
  std::vector<Survey> parts(std::min(segments, most_parts));
  parallel_for(parts.size(), jobs, [&](size_t part) {
    FileWindow window(file, outline.id_bytes);
    AddressIndex::Writer writer(addresses);
    for (size_t index = segments * part / parts.size(); index < segments * (part + 1) / parts.size(); ++index)
      survey_segment(window, outline.segments[index], writer, parts[part]);
  });
  Survey all;
  for (const Survey& part : parts) {
    all.chunks.insert(all.chunks.end(), part.chunks.begin(), part.chunks.end());
    all.class_offsets.insert(all.class_offsets.end(), part.class_offsets.begin(), part.class_offsets.end());
    all.roots.insert(all.roots.end(), part.roots.begin(), part.roots.end());
    all.objects += part.objects;
    all.most_edges += part.most_edges;
    all.address_bits |= part.address_bits;
    if (all.damage_offset == 0) all.damage_offset = part.damage_offset;
  }
  return all;
}

}  // namespace culprit
