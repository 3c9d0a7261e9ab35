// Writes Flight Recorder chunks. A type is declared by the fields of the first value that is made of it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/recording.h"
#include "testing/examined.h"
#include "view/jfr_tables.h"

namespace culprit {

struct FakeValue {
  std::string type;
  std::string bytes;
  bool is_constant = false;
  bool is_array = false;
  std::string annotation{};  // with its value: `Timespan=TICKS`
};
using FakeFields = std::vector<std::pair<std::string, FakeValue>>;

std::string jfr_varint(uint64_t value);
FakeValue jfr_long(int64_t value);
FakeValue jfr_float(float value);
FakeValue jfr_flag(bool value);
FakeValue jfr_text(std::string_view text);
FakeValue jfr_span(double seconds);
FakeValue jfr_time(double uptime);

// Its times are uptimes of a JVM with four processors that started when that of `FakeJvm` did.
class FakeChunk {
 public:
  explicit FakeChunk(double from = 600, double seconds = 60, int release = 17);

  FakeValue structure(const std::string& type, const FakeFields& fields);
  // Equal values share a key.
  FakeValue constant(const std::string& type, const FakeFields& fields);
  FakeValue label(const std::string& type, std::string_view text) { return constant(type, {{"name", jfr_text(text)}}); }
  FakeValue thread(std::string_view name, int id, bool is_virtual = false);
  FakeValue type(std::string_view name);
  // Each frame is like `com.shop.Ledger.debit:41`, perhaps after `native `, `synchronized `, `inlined ` or `hidden `.
  FakeValue stack(const std::vector<std::string>& frames);

  void add(const std::string& type, double at, const FakeFields& fields);
  void add_record(uint64_t type_id, const std::string& body);
  void add_wait(const std::string& type, double at, double seconds, const FakeValue& thread,
                const std::vector<std::string>& frames, FakeFields more = {});
  // One every 20 ms.
  void add_samples(double from, double to, const FakeValue& thread, const std::vector<std::string>& frames);
  // One every 10 s.
  void add_loads(const FakeValue& thread, double core_share);
  void add_collection(int id, double at, std::string_view collector, std::string_view cause, double before_mb,
                      double after_mb, double seconds = 0.01);
  void add_setting(const std::string& type, std::string_view name, std::string_view value);

  [[nodiscard]] std::string bytes() const;

 private:
  struct Declared {
    uint64_t id = 0;
    FakeFields fields;
    std::map<std::string, uint64_t> keys;  // of its constants, by their bytes
  };
  Declared& declare(const std::string& type, const FakeFields& fields = {});
  [[nodiscard]] std::string metadata() const;

  double from_;
  double seconds_;
  std::map<std::string, Declared> types_;
  std::string events_;
};

// The frames above those of code that hands a task to a new worker of an executor, or waits for a `ReentrantLock`.
std::vector<std::string> starting_worker(const std::vector<std::string>& callers);
std::vector<std::string> taking_lock(const std::vector<std::string>& callers);

Examined examine_recording(const FakeChunk& chunk, std::vector<NamedText> others = {});

// What `culprit jfr` shows of the files, as text.
std::string jfr_view(const std::vector<NamedText>& files, const JfrQuery& query);

}  // namespace culprit
