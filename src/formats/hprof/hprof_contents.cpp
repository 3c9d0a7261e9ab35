#include "formats/hprof/hprof_contents.h"

namespace culprit {
namespace {

class HprofContents : public ContentSource {
 public:
  HprofContents(std::shared_ptr<const RandomFile> file, std::vector<Chunk> chunks, const HeapGraph& graph)
      : file_(std::move(file)), chunks_(std::move(chunks)), graph_(graph) {}

  void visit(std::span<const ObjectId> objects, const Visit& visit) const override {
    std::vector<uint64_t> addresses;
    for (const ObjectId object : objects) addresses.push_back(graph_.addresses->address_of(object));
    const HashSet<uint64_t> wanted(addresses.begin(), addresses.end());
    size_t left = wanted.size();
    const auto holds_some = [&](const Chunk& chunk) {
      const auto first = std::ranges::lower_bound(addresses, chunk.lowest_address);
      return left > 0 && first != addresses.end() && *first <= chunk.highest_address;
    };
    const auto is_wanted = [&](uint64_t address) {
      const bool is_found = left > 0 && wanted.contains(address);
      left -= is_found ? 1 : 0;
      return is_found;
    };
    scan(holds_some, is_wanted, visit);
  }

  [[nodiscard]] double sample(uint64_t most_bytes, const Visit& visit) const override {
    const size_t stride = file_->size() / most_bytes + 1;
    const auto is_sampled = [&](const Chunk& chunk) {
      return static_cast<size_t>(&chunk - chunks_.data()) % stride == 0;
    };
    scan(
        is_sampled, [](uint64_t /*address*/) { return true; }, visit);
    return 1 / static_cast<double>(stride);
  }

 private:
  template <class ChunkTest, class AddressTest>
  void scan(ChunkTest wants_chunk, AddressTest wants_address, const Visit& visit) const {
    FileWindow window(*file_, graph_.id_bytes);
    AddressIndex::Reader addresses(*graph_.addresses);
    for (const Chunk& chunk : chunks_) {
      if (!wants_chunk(chunk)) continue;
      for_each_object(window, chunk, [&](const HeapRecord& record) {
        if (!wants_address(record.address)) return;
        const size_t size = std::min<uint64_t>(record.end - record.body, longest_contents);
        visit(addresses.find(record.address), {window.at(record.body, size), size});
      });
    }
  }

  std::shared_ptr<const RandomFile> file_;
  std::vector<Chunk> chunks_;
  const HeapGraph& graph_;
};

}  // namespace

std::unique_ptr<ContentSource> make_hprof_contents(std::shared_ptr<const RandomFile> file, std::vector<Chunk> chunks,
                                                   const HeapGraph& graph) {
  return std::make_unique<HprofContents>(std::move(file), std::move(chunks), graph);
}

}  // namespace culprit
