#include "capture/parallel_gzip.h"

#include <libdeflate.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <vector>

#include "base/parallel.h"
#include "input/limits.h"

namespace culprit {
namespace {

constexpr size_t member_bytes = 2 * mebibyte;
constexpr size_t members_in_batch = 8;

// The process under examination shares the CPUs, so the level is the lowest.
std::string gzip_member(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> packer(libdeflate_alloc_compressor(1),
                                                                                        libdeflate_free_compressor);
  if (packer == nullptr) throw std::bad_alloc();
  std::string packed(libdeflate_gzip_compress_bound(packer.get(), bytes.size()), '\0');
  packed.resize(libdeflate_gzip_compress(packer.get(), bytes.data(), bytes.size(), packed.data(), packed.size()));
  return packed;
}

}  // namespace

bool ParallelGzip::add(std::string_view bytes) {
  pending_ += bytes;
  return pending_.size() < members_in_batch * member_bytes || finish();
}

bool ParallelGzip::finish() {
  std::vector<std::string> members((pending_.size() + member_bytes - 1) / member_bytes);
  parallel_for(members.size(), 0, [&](size_t index) {
    members[index] = gzip_member(std::string_view(pending_).substr(index * member_bytes, member_bytes));
  });
  pending_.clear();
  for (std::string_view rest : members) {
    while (!rest.empty() && error == 0) {
      const ssize_t size = write(file_, rest.data(), rest.size());
      size < 0 ? void(error = errno) : rest.remove_prefix(static_cast<size_t>(size));
    }
  }
  return error == 0;
}

}  // namespace culprit
