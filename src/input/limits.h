// Input past these limits is refused. docs/evidence.md states them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace culprit {

inline constexpr size_t mebibyte = size_t{1} << 20U;

inline constexpr size_t max_line_bytes = 16 * mebibyte;

// Each compression and each archive is one layer, so a `.tar.gz` is two.
inline constexpr int max_archive_layers = 8;

// A file may expand to `free_expansion_bytes` plus `max_expansion_ratio` times its own size.
// A dump of 20,000 threads shrinks about 80 times under xz; a run of one byte shrinks 1,000 times under gzip.
inline constexpr uint64_t free_expansion_bytes = 256 * mebibyte;
inline constexpr uint64_t max_expansion_ratio = 500;

inline constexpr size_t max_json_depth = 64;

// A profile states its counts, so a few bytes can stand for any number of goroutines.
inline constexpr size_t max_goroutines = 4'000'000;
inline constexpr size_t max_profile_bytes = 512 * mebibyte;

inline constexpr uint64_t max_heap_objects = 4'000'000'000;
inline constexpr size_t max_class_depth = 256;
inline constexpr size_t max_heap_fields = 100'000'000;
// Numbering objects takes a thirty-second of the address range that they lie in, and may take this plus the file's
// size.
inline constexpr uint64_t free_address_bytes = 1024 * mebibyte;

}  // namespace culprit
