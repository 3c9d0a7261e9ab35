#include "formats/jfr/names.h"

#include "base/scan.h"
#include "base/secrets.h"
#include "formats/java/class_name.h"

namespace culprit {
namespace {

template <class Value, class Make>
Value remembered(HashMap<const void*, Value>& known, const JfrValue& constant, Make make) {
  const auto [entry, is_new] = known.try_emplace(constant.bytes().data());
  if (is_new) entry->second = make();
  return entry->second;
}

const JfrField* varint_field(const JfrType& type, std::string_view name) {
  const auto found = std::ranges::find(type.fields, name, &JfrField::name);
  return found != type.fields.end() && found->is_varint && !found->is_array ? &*found : nullptr;
}

}  // namespace

JfrNames::JfrNames(const JfrChunk& chunk, Dictionary& dictionary)
    : chunk_(chunk), dictionary_(dictionary), no_stack_(dictionary.stacks.intern({})) {}

Symbol JfrNames::text(const JfrValue& value) {
  return value ? remembered(texts_, value, [&] { return intern(value.text()); }) : Symbol();
}

Symbol JfrNames::class_name(const JfrValue& type) {
  if (!type) return {};
  return remembered(classes_, type, [&] {
    constexpr std::string_view lambda = "$$Lambda";
    const std::string name = source_name(type["name"].text());
    const size_t mark = name.find(lambda);
    return intern(std::string_view(name).substr(0, mark == std::string::npos ? mark : mark + lambda.size()));
  });
}

RecordedThread JfrNames::thread(const JfrValue& thread) {
  if (!thread) return {};
  return remembered(threads_, thread, [&] {
    std::string name = thread["javaName"].text();
    if (name.empty()) name = thread["osName"].text();
    const int64_t id = std::max<int64_t>(thread["javaThreadId"].integer().value_or(0), 0);
    return RecordedThread{intern(may_hold_secret(name) ? mask_secrets(name) : name), static_cast<uint32_t>(id),
                          thread["virtual"].integer() == 1};
  });
}

JfrNames::Method JfrNames::read_method(const JfrValue& method) {
  constexpr uint64_t synchronized_bit = 0x20;
  constexpr uint64_t native_bit = 0x100;
  const std::string name = method["name"].text();
  if (name.empty()) return {{.function = intern("?"), .kind = FrameKind::native_code}};
  const Symbol type = class_name(method["type"]);
  // async-profiler gives the functions of C, C++ and the kernel a descriptor that no method can have.
  if (type.empty() || method["descriptor"].text().ends_with(")L;"))
    return {{.function = intern(name), .kind = FrameKind::native_code}};
  const auto modifiers = static_cast<uint64_t>(method["modifiers"].integer().value_or(0));
  return {{.function = intern(type.str() + '.' + name),
           .kind = (modifiers & native_bit) != 0 ? FrameKind::native_method : FrameKind::managed},
          method["hidden"].integer() == 1 || type.view().ends_with("$$Lambda"),
          (modifiers & synchronized_bit) != 0};
}

const Frame* JfrNames::frame(const JfrField* method_field, uint64_t method_key, uint32_t line) {
  const auto [known, is_new_frame] = frames_.try_emplace({method_key, line});
  if (!is_new_frame) return known->second;
  const auto [entry, is_new_method] = methods_.try_emplace(method_key);
  if (is_new_method) entry->second = read_method(JfrValue::of_key(chunk_, method_field, method_key));
  if (entry->second.is_hidden) return nullptr;
  Frame placed = entry->second.frame;
  if (static_cast<int32_t>(line) > 0 && placed.kind == FrameKind::managed) placed.line = line;
  known->second = dictionary_.frames.intern(placed);
  if (entry->second.is_synchronized) synchronized_frames_.push_back(known->second);
  return known->second;
}

JfrNames::Trace JfrNames::read_trace(const JfrValue& trace) {
  if (!trace) return {no_stack_};
  return remembered(traces_, trace, [&] {
    const JfrValue frames = trace["frames"];
    return frames ? decode_frames(frames) : Trace{no_stack_};
  });
}

JfrNames::Trace JfrNames::decode_frames(const JfrValue& frames) {
  const JfrType& type = *frames.type();
  const JfrField* method_field = varint_field(type, "method");
  const JfrField* line_field = varint_field(type, "lineNumber");
  const JfrField* kind_field = varint_field(type, "type");
  // The most that the JVM can be told to record.
  constexpr uint64_t deepest = 2048;
  Cursor in(frames.bytes(), ByteOrder::big);
  scratch_.frames.clear();
  Trace trace;
  bool is_inlined = true;
  for (uint64_t count = std::min(in.varint(), deepest); count > 0 && in.ok(); --count) {
    uint64_t method = 0;
    uint64_t line = 0;
    uint64_t kind = 0;
    for (const JfrField& field : type.fields) {
      if (!field.is_varint || field.is_array) {
        chunk_.skip(in, field);
        continue;
      }
      const uint64_t value = in.varint();
      method = &field == method_field ? value : method;
      line = &field == line_field ? value : line;
      kind = &field == kind_field ? value : kind;
    }
    if (const Frame* found = frame(method_field, method, static_cast<uint32_t>(line))) scratch_.frames.push_back(found);
    if (!is_inlined) continue;
    is_inlined = text(JfrValue::of_key(chunk_, kind_field, kind)).view() == "Inlined";
    trace.inlined_frames = static_cast<uint32_t>(std::max<size_t>(scratch_.frames.size(), 1) - 1);
  }
  trace.stack = dictionary_.stacks.intern(scratch_);
  return trace;
}

JfrValue thread_of(const JfrValue& event) {
  const JfrValue sampled = event["sampledThread"];
  return sampled ? sampled : event["eventThread"];
}

}  // namespace culprit
