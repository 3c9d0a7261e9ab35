#include "formats/jfr/chunk_list.h"

#include <fmt/core.h>

#include <array>

#include "base/cursor.h"
#include "base/wording.h"

namespace culprit {
namespace {

struct ChunkHeader {
  ChunkPlace place;
  bool has_magic = false;
  bool is_unfinished = false;  // its JVM was still writing it, and the size is that of the last flush
  std::string fault;           // why it cannot be read
};

ChunkHeader parse_chunk_header(std::string_view bytes, uint64_t offset) {
  Cursor in(bytes, ByteOrder::big);
  ChunkHeader header{.place = {.offset = offset}, .has_magic = in.take(jfr_magic.size()) == jfr_magic};
  const uint64_t major = in.integer(2);
  const uint64_t minor = in.integer(2);
  ChunkPlace& place = header.place;
  place.size = in.u64();
  in.u64();  // the last checkpoint; walking finds them all, in a chunk that is cut too
  place.metadata_offset = in.u64();
  place.start_time = static_cast<double>(in.u64()) / 1e9;
  place.seconds = static_cast<double>(std::max<int64_t>(static_cast<int64_t>(in.u64()), 0)) / 1e9;
  place.start_ticks = in.u64();
  const auto ticks_per_second = static_cast<int64_t>(in.u64());
  header.is_unfinished = in.u8() != 0;
  const bool has_varints = (in.integer(3) & 1U) != 0;
  if (!header.has_magic) {
    header.fault = "does not start as a chunk does";
  } else if (!in.ok()) {
    header.fault = "is cut short in its header";
  } else if (major != 1 && major != 2) {
    header.fault = fmt::format("has format version {}.{}, and only 1 and 2 are known", major, minor);
  } else if (place.metadata_offset == 0) {
    header.fault =
        "was never flushed, so it lacks the types that its events need (before JDK 14, only a finished chunk has them)";
  } else if (place.size <= chunk_header_bytes || ticks_per_second <= 0) {
    header.fault = "has a damaged header";
  } else if (!has_varints) {
    header.fault = "is marked as having uncompressed integers, which no JDK writes";
  } else {
    place.seconds_per_tick = 1 / static_cast<double>(ticks_per_second);
  }
  return header;
}

ChunkHeader chunk_header_at(const RandomFile& file, uint64_t offset) {
  std::array<char, chunk_header_bytes> bytes{};
  file.read(offset, bytes);
  return parse_chunk_header({bytes.data(), std::min<uint64_t>(bytes.size(), file.size() - offset)}, offset);
}

// The file's size if there is none. Checkpoints hold copies of their chunk's header, which must not be taken for one.
uint64_t next_chunk_offset(const RandomFile& file, const ChunkHeader& after) {
  std::string block(size_t{16} << 10U, '\0');
  for (uint64_t start = after.place.offset + 1; start < file.size(); start += block.size() - jfr_magic.size() + 1) {
    file.read(start, block);
    for (size_t at = block.find(jfr_magic); at != std::string::npos; at = block.find(jfr_magic, at + 1)) {
      if (start + at + chunk_header_bytes > file.size()) break;
      // Such a copy is an array of bytes, so its length comes just before it.
      char previous = 0;
      file.read(start + at - 1, {&previous, 1});
      const ChunkHeader found = chunk_header_at(file, start + at);
      const bool is_copy = previous == static_cast<char>(chunk_header_bytes) &&
                           (!after.fault.empty() || found.place.start_time == after.place.start_time);
      if (found.fault.empty() && !is_copy) return start + at;
    }
  }
  return file.size();
}

}  // namespace

std::vector<ChunkPlace> list_chunks(const RandomFile& file, std::vector<std::string>& problems) {
  std::vector<ChunkPlace> places;
  for (uint64_t offset = 0, next = 0; offset < file.size(); offset = next) {
    ChunkHeader header = chunk_header_at(file, offset);
    ChunkPlace& place = header.place;
    const bool fits = header.fault.empty() && place.size <= file.size() - offset;
    next = offset + place.size;
    if (!fits || (next < file.size() && !chunk_header_at(file, next).has_magic)) next = next_chunk_offset(file, header);
    if (!header.fault.empty()) {
      problems.push_back(fmt::format("the chunk at offset {} {}; it was skipped", offset, header.fault));
      continue;
    }
    const uint64_t present = next - offset;
    if (present < place.size) {
      problems.push_back(fmt::format("the chunk at offset {} is cut short, after {} of its {} bytes", offset,
                                     format_count(present), format_count(place.size)));
      place.is_cut = true;
      place.size = present;
    } else if (header.is_unfinished) {
      problems.push_back(
          fmt::format("the chunk at offset {} is unfinished, as a running or killed JVM leaves it; it was read up to "
                      "its last flush",
                      offset));
    } else if (present > place.size) {
      problems.push_back(fmt::format("the {} at offset {} are not a chunk, or its header is damaged; they were skipped",
                                     counted(present - place.size, "byte"), offset + place.size));
    }
    if (place.size > chunk_header_bytes) places.push_back(place);
  }
  return places;
}

}  // namespace culprit
