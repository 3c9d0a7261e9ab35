#include "testing/fake_jfr.h"

#include <fmt/core.h>

#include <bit>

#include "app/investigation.h"
#include "base/scan.h"
#include "render/render.h"

namespace culprit {
namespace {

constexpr int64_t fake_jvm_start = 1'893'456'000;  // 2030-01-01
constexpr double fake_ticks_per_second = 2e9;

std::string fixed_width(uint64_t value, int size) {
  std::string bytes;
  for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

// Its size is padded to four bytes, as the JVM does.
std::string jfr_record(uint64_t type_id, const std::string& body) {
  const std::string rest = jfr_varint(type_id) + body;
  const size_t size = rest.size() + 4;
  return std::string{static_cast<char>(size | 0x80U), static_cast<char>(size >> 7U | 0x80U),
                     static_cast<char>(size >> 14U | 0x80U), static_cast<char>(size >> 21U)} +
         rest;
}

std::string field_bytes(const FakeFields& fields) {
  std::string bytes;
  for (const auto& field : fields) bytes += field.second.bytes;
  return bytes;
}

std::vector<std::string> on_top_of(std::vector<std::string> frames, const std::vector<std::string>& callers) {
  frames.insert(frames.end(), callers.begin(), callers.end());
  return frames;
}

}  // namespace

std::string jfr_varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80 && bytes.size() < 8; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}

FakeValue jfr_long(int64_t value) { return {"long", jfr_varint(static_cast<uint64_t>(value))}; }
FakeValue jfr_float(float value) { return {"float", fixed_width(std::bit_cast<uint32_t>(value), 4)}; }
FakeValue jfr_flag(bool value) { return {"boolean", fixed_width(value ? 1 : 0, 1)}; }
FakeValue jfr_text(std::string_view text) {
  return {"java.lang.String", '\3' + jfr_varint(text.size()) + std::string(text)};
}
FakeValue jfr_span(double seconds) {
  return {.type = "long",
          .bytes = jfr_long(std::llround(seconds * fake_ticks_per_second)).bytes,
          .annotation = "Timespan=TICKS"};
}
FakeValue jfr_time(double uptime) {
  return {.type = "long", .bytes = jfr_span(uptime).bytes, .annotation = "Timestamp=TICKS"};
}

FakeChunk::FakeChunk(double from, double seconds, int release) : from_(from), seconds_(seconds) {
  FakeValue start = jfr_long(1000 * fake_jvm_start + 80);
  start.annotation = "Timestamp=MILLISECONDS_SINCE_EPOCH";
  add("jdk.JVMInformation", from,
      {{"jvmVersion", jfr_text(fmt::format("OpenJDK 64-Bit Server VM ({}.0.9+9) for linux-amd64", release))},
       {"jvmArguments", jfr_text("-Dvault.unlock=hunter2")},
       {"jvmStartTime", start}});
  add("jdk.CPUInformation", from, {{"hwThreads", jfr_long(4)}});
}

FakeChunk::Declared& FakeChunk::declare(const std::string& type, const FakeFields& fields) {
  for (const auto& [name, value] : fields) {
    declare(value.type);
    if (!value.annotation.empty()) declare("jdk.jfr." + std::string(before(value.annotation, "=")));
  }
  Declared& declared = types_[type];
  // Ids are sparse, and the later ones large, as those of a JVM's classes are.
  if (declared.id == 0) declared.id = 500 * types_.size();
  if (declared.fields.empty()) declared.fields = fields;
  return declared;
}

FakeValue FakeChunk::structure(const std::string& type, const FakeFields& fields) {
  declare(type, fields);
  return {type, field_bytes(fields)};
}

FakeValue FakeChunk::constant(const std::string& type, const FakeFields& fields) {
  auto& keys = declare(type, fields).keys;
  return {type, jfr_varint(keys.emplace(field_bytes(fields), keys.size() + 1).first->second), true};
}

FakeValue FakeChunk::thread(std::string_view name, int id, bool is_virtual) {
  return constant("java.lang.Thread",
                  {{"javaName", jfr_text(name)}, {"javaThreadId", jfr_long(id)}, {"virtual", jfr_flag(is_virtual)}});
}

FakeValue FakeChunk::type(std::string_view name) {
  std::string slashed(name);
  std::ranges::replace(slashed, '.', '/');
  return constant("java.lang.Class", {{"name", label("jdk.types.Symbol", slashed)}});
}

FakeValue FakeChunk::stack(const std::vector<std::string>& frames) {
  FakeValue array{.type = "jdk.types.StackFrame", .bytes = jfr_varint(frames.size()), .is_array = true};
  for (std::string_view text : frames) {
    const int modifiers = take(text, "native ") ? 0x100 : take(text, "synchronized ") ? 0x20 : 0;
    const bool is_hidden = take(text, "hidden ");
    const FakeValue frame_type = label("jdk.types.FrameType", take(text, "inlined ") ? "Inlined" : "JIT compiled");
    const std::string_view function = take_field(text, ':');
    const FakeValue method =
        constant("jdk.types.Method", {{"type", type(before_last(function, '.'))},
                                      {"name", label("jdk.types.Symbol", after_last(function, '.'))},
                                      {"modifiers", jfr_long(modifiers)},
                                      {"hidden", jfr_flag(is_hidden)}});
    array.bytes += structure(array.type, {{"method", method},
                                          {"lineNumber", jfr_long(whole_integer<int>(text).value_or(-1))},
                                          {"type", frame_type}})
                       .bytes;
  }
  return constant("jdk.types.StackTrace", {{"truncated", jfr_flag(false)}, {"frames", array}});
}

void FakeChunk::add(const std::string& type, double at, const FakeFields& fields) {
  FakeFields all = fields;
  all.emplace(all.begin(), "startTime", jfr_time(at));
  add_record(declare(type, all).id, field_bytes(all));
}

void FakeChunk::add_record(uint64_t type_id, const std::string& body) { events_ += jfr_record(type_id, body); }

void FakeChunk::add_wait(const std::string& type, double at, double seconds, const FakeValue& thread,
                         const std::vector<std::string>& frames, FakeFields more) {
  more.insert(more.begin(), {{"duration", jfr_span(seconds)}, {"eventThread", thread}, {"stackTrace", stack(frames)}});
  add(type, at, more);
}

void FakeChunk::add_samples(double from, double to, const FakeValue& thread, const std::vector<std::string>& frames) {
  const FakeFields fields{{"sampledThread", thread}, {"stackTrace", stack(frames)}};
  for (int step = 0; from + 0.02 * step < to; ++step) add("jdk.ExecutionSample", from + 0.02 * step, fields);
}

void FakeChunk::add_loads(const FakeValue& thread, double core_share) {
  for (int step = 10; step <= seconds_; step += 10)
    add("jdk.ThreadCPULoad", from_ + step,
        {{"eventThread", thread}, {"user", jfr_float(static_cast<float>(core_share / 4))}});
}

void FakeChunk::add_collection(int id, double at, std::string_view collector, std::string_view cause, double before_mb,
                               double after_mb, double seconds) {
  const auto megabytes = [](double count) { return jfr_long(std::llround(count * (1 << 20))); };
  add("jdk.GarbageCollection", at,
      {{"duration", jfr_span(seconds)},
       {"gcId", jfr_long(id)},
       {"name", label("jdk.types.GCName", collector)},
       {"cause", label("jdk.types.GCCause", cause)},
       {"sumOfPauses", jfr_span(seconds)}});
  for (const auto& [when, used] : {std::pair("Before GC", before_mb), {"After GC", after_mb}}) {
    add("jdk.GCHeapSummary", at,
        {{"gcId", jfr_long(id)},
         {"when", label("jdk.types.GCWhen", when)},
         {"heapSpace",
          structure("jdk.types.VirtualSpace", {{"start", jfr_long(-1)}, {"committedSize", megabytes(1000)}})},
         {"heapUsed", megabytes(used)}});
  }
  add("jdk.GCHeapConfiguration", at, {{"maxSize", megabytes(1000)}});
}

void FakeChunk::add_setting(const std::string& type, std::string_view name, std::string_view value) {
  add("jdk.ActiveSetting", from_,
      {{"id", jfr_long(static_cast<int64_t>(declare(type).id))}, {"name", jfr_text(name)}, {"value", jfr_text(value)}});
}

std::string FakeChunk::metadata() const {
  std::vector<std::string> strings;
  const auto position = [&](const std::string& text) {
    if (std::ranges::count(strings, text) == 0) strings.push_back(text);
    return jfr_varint(static_cast<uint64_t>(std::ranges::find(strings, text) - strings.begin()));
  };
  const auto element = [&](const std::string& tag, const std::map<std::string, std::string>& attributes,
                           const std::vector<std::string>& children) {
    std::string bytes = position(tag) + jfr_varint(attributes.size());
    for (const auto& attribute : attributes) bytes += position(attribute.first) + position(attribute.second);
    bytes += jfr_varint(children.size());
    for (const std::string& child : children) bytes += child;
    return bytes;
  };
  const auto id_of = [&](const std::string& type) { return std::to_string(types_.at(type).id); };
  std::vector<std::string> classes;
  for (const auto& [name, declared] : types_) {
    std::vector<std::string> fields;
    for (const auto& [field, value] : declared.fields) {
      std::map<std::string, std::string> attributes{{"name", field}, {"class", id_of(value.type)}};
      if (value.is_constant) attributes["constantPool"] = "true";
      if (value.is_array) attributes["dimension"] = "1";
      std::vector<std::string> annotations;
      if (!value.annotation.empty()) {
        annotations.push_back(element("annotation",
                                      {{"class", id_of("jdk.jfr." + std::string(before(value.annotation, "=")))},
                                       {"value", std::string(after(value.annotation, "="))}},
                                      {}));
      }
      fields.push_back(element("field", attributes, annotations));
    }
    classes.push_back(element("class", {{"name", name}, {"id", id_of(name)}}, fields));
  }
  const std::string root = element("root", {}, {element("metadata", {}, classes)});
  std::string body = std::string(3, '\0') + jfr_varint(strings.size());
  for (const std::string& text : strings) body += jfr_text(text).bytes;
  return jfr_record(0, body + root);
}

std::string FakeChunk::bytes() const {
  std::string checkpoint = std::string(4, '\0') + jfr_varint(types_.size());
  for (const auto& [name, declared] : types_) {
    checkpoint += jfr_varint(declared.id) + jfr_varint(declared.keys.size());
    for (const auto& [value, key] : declared.keys) checkpoint += jfr_varint(key) + value;
  }
  const std::string types = metadata();
  const std::string records = types + events_ + jfr_record(1, checkpoint);
  constexpr size_t header_bytes = 68;
  std::string header = std::string("FLR\0", 4) + fixed_width(2, 2) + fixed_width(1, 2);
  for (const double figure :
       {static_cast<double>(header_bytes + records.size()),
        static_cast<double>(header_bytes + types.size() + events_.size()), double{header_bytes},
        (fake_jvm_start + from_) * 1e9, seconds_ * 1e9, from_ * fake_ticks_per_second, fake_ticks_per_second})
    header += fixed_width(static_cast<uint64_t>(figure), 8);
  return header + fixed_width(1, 4) + records;
}

std::vector<std::string> starting_worker(const std::vector<std::string>& callers) {
  return on_top_of(
      {"java.util.concurrent.ThreadPoolExecutor.addWorker:945", "java.util.concurrent.ThreadPoolExecutor.execute:1353"},
      callers);
}

std::vector<std::string> taking_lock(const std::vector<std::string>& callers) {
  return on_top_of({"native jdk.internal.misc.Unsafe.park", "java.util.concurrent.locks.LockSupport.park:211",
                    "java.util.concurrent.locks.ReentrantLock.lock:322"},
                   callers);
}

Examined examine_recording(const FakeChunk& chunk, std::vector<NamedText> others) {
  others.insert(others.begin(), {"app.jfr", chunk.bytes()});
  return Examined(others);
}

std::string jfr_view(const std::vector<NamedText>& files, const JfrQuery& query) {
  const Examined examined(files);
  return render_text(investigate(examined.incident, {.jobs = 1, .details = {.jfr = query}}), {.focus = Focus::tables});
}

}  // namespace culprit
