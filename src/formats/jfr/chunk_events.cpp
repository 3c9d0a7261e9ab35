#include "formats/jfr/chunk_events.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "formats/jfr/event_list.h"

namespace culprit {
namespace {

class ChunkEvents : public PartEvents {
 public:
  ChunkEvents(const ChunkPlace& place, std::string bytes, bool shows_secrets, Dictionary& dictionary)
      : bytes_(std::move(bytes)),
        chunk_(place, bytes_),
        names_(chunk_, dictionary),
        filter_{.shows_secrets = shows_secrets},
        list_(chunk_, names_, filter_) {
    if (!chunk_.fault().empty()) fail(chunk_.fault());
    for (const JfrType& type : chunk_.metadata().types())
      type_names_.push_back(chunk_.events_of(type) > 0 ? names_.intern(type.name) : Symbol());
    events_.reserve(chunk_.events());
    chunk_.for_each_event(
        [&](const JfrType& type, const JfrRecord& record) { events_.emplace_back(&type, record.body); });
  }

  [[nodiscard]] size_t size() const override { return events_.size(); }
  [[nodiscard]] Symbol type(size_t event) const override { return type_names_[events_[event].first->index]; }
  double time(size_t event) override { return time_of(at(event)); }
  std::optional<double> seconds(size_t event) override { return at(event)["duration"].seconds(); }
  RecordedThread thread(size_t event) override { return names_.thread(thread_of(at(event))); }
  const Stack* stack(size_t event) override { return names_.stack(at(event)["stackTrace"]); }
  ListedEvent listed(size_t event) override { return list_.decode(at(event)); }

 private:
  JfrValue at(size_t event) {
    constexpr int64_t ample_bytes = 4096;
    if (!chunk_.allow(ample_bytes)) fail("has events that refer to absurdly large constants");
    return {chunk_, *events_[event].first, events_[event].second};
  }
  [[noreturn]] void fail(std::string_view fault) const {
    throw UsageError(fmt::format("the recording's chunk at offset {} {}", chunk_.place().offset, fault));
  }

  std::string bytes_;
  JfrChunk chunk_;
  JfrNames names_;
  EventFilter filter_;
  JfrEventList list_;
  std::vector<Symbol> type_names_;
  std::vector<std::pair<const JfrType*, std::string_view>> events_;
};

}  // namespace

std::unique_ptr<PartEvents> open_chunk_events(const RandomFile& file, const ChunkPlace& place, bool shows_secrets,
                                              Dictionary& dictionary) {
  std::string bytes(place.size, '\0');
  file.read(place.offset, bytes);
  return std::make_unique<ChunkEvents>(place, std::move(bytes), shows_secrets, dictionary);
}

}  // namespace culprit
