#include "capture/outside/hprof_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "capture/outside/hprof_output.h"
#include "formats/java/from_memory.h"

namespace culprit::hotspot {
namespace {

// Objects have an empty stack trace with this number. Those of threads follow.
constexpr uint32_t no_trace = 1;
constexpr uint64_t instance_head_bytes = 2 * word_size + 8;
constexpr std::string_view constants_field = "<resolved_references>";

class HprofWriter {
 public:
  HprofWriter(const Vm& vm, const TracedHeap& heap, FrameNames& names, RandomFile& file)
      : vm_(vm), heap_(heap), objects_(heap.objects), names_(names), out_(file) {}

  void write(double time, std::string_view note) {
    out_.text(std::string_view("JAVA PROFILE 1.0.2\0", 19));
    out_.u4(word_size);
    out_.id(static_cast<uint64_t>(time * 1000));
    static_assert(from_memory_string_id == 1);
    string_id(note);
    string_id(constants_field);
    for (const HeapClass* type : heap_.classes.all()) announce(*type);
    write_trace(no_trace, 0, {});
    for (size_t index = 0; index < heap_.threads.size(); ++index) write_stack(index);
    for (const HeapClass* type : heap_.classes.all()) write_class(*type);
    objects_.for_each([&](const LiveObject& object) { write_object(object); });
    for (const HeapRoot& root : heap_.roots) write_root(root);
    out_.begin(TopTag::heap_end, 0);
    out_.flush();
  }

 private:
  // Writes it when it is first asked for.
  uint64_t string_id(std::string_view text) {
    const auto [entry, is_new] = strings_.try_emplace(std::string(text), strings_.size() + 1);
    if (!is_new) return entry->second;
    out_.begin(TopTag::name, word_size + text.size());
    out_.id(entry->second);
    out_.text(text);
    return entry->second;
  }

  void announce(const HeapClass& type) {
    mirrors_.push_back(objects_.live(type.mirror));
    if (mirrors_.back() == 0) return;
    for (const HeapField& field : type.fields) string_id(field.name);
    for (const HeapField& field : type.statics) string_id(field.name);
    const uint64_t name = string_id(type.name);
    out_.begin(TopTag::load_class, 2 * word_size + 8);
    out_.u4(type.serial);
    out_.id(mirrors_.back());
    out_.u4(no_trace);
    out_.id(name);
  }

  uint64_t frame_id(const FrameNames::Name& frame) {
    const auto [entry, is_new] = frames_.try_emplace(frame.scope, frames_.size() + 1);
    if (!is_new) return entry->second;
    const Address method = frame.scope.method;
    const std::array ids{entry->second, string_id(method_name(vm_, method)), string_id(signature_of(vm_, method)),
                         string_id(frame.place.file)};
    const HeapClass* holder = heap_.classes.find(holder_of(vm_, method));
    out_.begin(TopTag::frame, 4 * word_size + 8);
    for (const uint64_t id : ids) out_.id(id);
    out_.u4(holder != nullptr ? holder->serial : 0);
    constexpr auto native_line = static_cast<uint32_t>(-3);
    out_.u4(frame.place.is_native ? native_line : frame.place.line.value_or(UINT32_MAX));
    return entry->second;
  }

  void write_trace(uint32_t serial, uint32_t thread, const std::vector<uint64_t>& frames) {
    out_.begin(TopTag::trace, 12 + word_size * frames.size());
    for (const uint32_t number : {serial, thread, static_cast<uint32_t>(frames.size())}) out_.u4(number);
    for (const uint64_t frame : frames) out_.id(frame);
  }

  void write_stack(size_t index) {
    std::vector<uint64_t> frames;
    std::vector<size_t>& depths = depths_.emplace_back();
    for (const Activation& activation : heap_.threads[index].walk.activations) {
      depths.push_back(frames.size());
      for (const FrameNames::Name& frame : names_.of(*activation.site)) frames.push_back(frame_id(frame));
    }
    const auto serial = static_cast<uint32_t>(index + 1);
    write_trace(no_trace + serial, serial, frames);
  }

  void write_value(uint64_t offset, ValueKind kind) {
    kind == ValueKind::reference ? out_.id(objects_.live_at(offset))
                                 : out_.numbers(objects_.heap().at(offset), size_of(kind, 0), 1);
  }

  void write_class(const HeapClass& type) {
    const auto mirror = objects_.find(type.mirror);
    if (!mirror) return;
    const auto in_mirror = [&](std::string_view field) {
      const uint32_t offset = mirror->type->offset_of(field);
      return offset == 0 ? 0 : objects_.live_at(mirror->offset + offset);
    };
    std::vector<HeapField> statics = type.statics;
    std::erase_if(statics, [&](const HeapField& field) { return field.offset >= mirror->bytes; });
    const Address constants = objects_.live(type.constants);
    uint64_t size =
        7 * word_size + 14 + (word_size + 1) * type.fields.size() + (constants != 0 ? 2 * word_size + 1 : 0);
    for (const HeapField& field : statics) size += word_size + 1 + size_of(field.kind, word_size);
    const Address loader = in_mirror("classLoader");
    out_.begin(HeapTag::class_dump, size);
    out_.id(mirror->address);
    out_.u4(no_trace);
    for (const Address id : {type.super != nullptr ? mirrors_[type.super->serial] : 0, loader, in_mirror("signers"),
                             in_mirror("protectionDomain"), Address{0}, Address{0}})
      out_.id(id);
    out_.u4(type.dumped_bytes);
    out_.u2(0);
    const auto declare = [&](std::string_view name, ValueKind kind) {
      out_.id(string_id(name));
      out_.u1(static_cast<uint8_t>(kind));
    };
    out_.u2(static_cast<uint16_t>(statics.size() + (constants != 0 ? 1 : 0)));
    for (const HeapField& field : statics) {
      declare(field.name, field.kind);
      write_value(mirror->offset + field.offset, field.kind);
    }
    if (constants != 0) {
      declare(constants_field, ValueKind::reference);
      out_.id(constants);
    }
    out_.u2(static_cast<uint16_t>(type.fields.size()));
    for (const HeapField& field : type.fields) declare(field.name, field.kind);
    if (loader == 0 && !type.layout.is_array) write_root({HeapTag::sticky_class, {mirror->address}});
  }

  void write_array(const LiveObject& array) {
    const HeapClass& type = *array.type;
    const bool has_references = type.shape == HeapClass::Shape::object_array;
    const uint64_t head_bytes = word_size + 8 + (has_references ? word_size : 1);
    const uint64_t width = size_of(type.element, word_size);
    // The JVM cuts such an array too.
    const uint64_t length = std::min(array.length, (HprofOutput::longest_record - 1 - head_bytes) / width);
    out_.begin(has_references ? HeapTag::object_array : HeapTag::primitive_array, head_bytes + length * width);
    out_.id(array.address);
    out_.u4(no_trace);
    out_.u4(static_cast<uint32_t>(length));
    const uint64_t first = array.offset + type.layout.bytes;
    if (!has_references) {
      out_.u1(static_cast<uint8_t>(type.element));
      return out_.numbers(objects_.heap().at(first), width, length);
    }
    out_.id(mirrors_[type.serial]);
    for (uint64_t index = 0; index < length; ++index)
      out_.id(objects_.live_at(first + index * type.layout.element_bytes));
  }

  void write_object(const LiveObject& object) {
    const HeapClass& type = *object.type;
    if (type.layout.is_array) return write_array(object);
    if (type.shape == HeapClass::Shape::mirror) {
      const HeapClass* mirrored =
          heap_.classes.find(objects_.heap().value_at<uint64_t>(object.offset + heap_.classes.class_offset));
      if (mirrored != nullptr && mirrors_[mirrored->serial] == object.address) return;
    }
    out_.begin(HeapTag::instance, instance_head_bytes + type.dumped_bytes);
    out_.id(object.address);
    out_.u4(no_trace);
    out_.id(mirrors_[type.serial]);
    out_.u4(type.dumped_bytes);
    for (const HeapClass::Value& value : type.values) write_value(object.offset + value.offset, value.kind);
  }

  void write_root(const HeapRoot& root) {
    const auto thread = static_cast<uint32_t>(root.thread + 1);
    std::vector<uint32_t> numbers;
    if (root.tag == HeapTag::jni_global) numbers = {0, 0};
    if (root.tag == HeapTag::thread_block) numbers = {thread};
    if (root.tag == HeapTag::thread_object) numbers = {thread, no_trace + thread};
    if (root.tag == HeapTag::java_frame || root.tag == HeapTag::jni_local) {
      const std::vector<size_t>& depths = depths_[root.thread];
      numbers = {thread,
                 depths.empty() ? UINT32_MAX : static_cast<uint32_t>(depths[root.held.activation] + root.held.inlined)};
    }
    out_.begin(root.tag, word_size + 4 * numbers.size());
    out_.id(root.held.object);
    for (const uint32_t number : numbers) out_.u4(number);
  }

  const Vm& vm_;
  const TracedHeap& heap_;
  const LiveObjects& objects_;
  FrameNames& names_;
  HprofOutput out_;
  HashMap<std::string, uint64_t> strings_;
  std::map<Scope, uint64_t> frames_;
  std::vector<Address> mirrors_{0};          // by the serial number of the class
  std::vector<std::vector<size_t>> depths_;  // of each activation of each thread, in frames
};

}  // namespace

uint64_t hprof_bytes(const TracedHeap& heap) {
  constexpr uint64_t bytes_for_each_field = 80;
  uint64_t bytes = mebibyte + heap.roots.size() * 3 * word_size;
  for (const StoppedThread& thread : heap.threads) bytes += thread.walk.activations.size() * 4 * word_size;
  for (const HeapClass* type : heap.classes.all()) {
    const LiveObjects::Tally& tally = heap.objects.tallies()[type->serial];
    bytes += bytes_for_each_field * (3 + type->fields.size() + type->statics.size()) +
             tally.objects * (1 + instance_head_bytes + type->dumped_bytes);
    if (type->layout.is_array) bytes += tally.bytes / type->layout.element_bytes * size_of(type->element, word_size);
  }
  return bytes;
}

void write_hprof(const Vm& vm, const TracedHeap& heap, FrameNames& names, double time, std::string_view note,
                 RandomFile& file) {
  HprofWriter(vm, heap, names, file).write(time, note);
}

std::string histogram_text(const TracedHeap& heap) {
  const auto tally_of = [&](const HeapClass* type) { return heap.objects.tallies()[type->serial]; };
  std::vector<const HeapClass*> types = heap.classes.all();
  std::erase_if(types, [&](const HeapClass* type) { return tally_of(type).objects == 0; });
  std::ranges::stable_sort(types, std::greater(), [&](const HeapClass* type) { return tally_of(type).bytes; });
  std::string text = fmt::format(" num     #instances         #bytes  class name\n{:-<46}\n", "");
  LiveObjects::Tally total;
  for (size_t row = 0; row < types.size(); ++row) {
    const LiveObjects::Tally tally = tally_of(types[row]);
    std::string name = types[row]->name;
    std::ranges::replace(name, '/', '.');
    text += fmt::format("{:4}: {:13} {:14}  {}\n", row + 1, tally.objects, tally.bytes, name);
    total = {total.objects + tally.objects, total.bytes + tally.bytes};
  }
  return text + fmt::format("Total {:13} {:14}\n", total.objects, total.bytes);
}

}  // namespace culprit::hotspot
