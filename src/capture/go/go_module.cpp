#include "capture/go/go_module.h"

#include <algorithm>

#include "base/cursor.h"

namespace culprit {
namespace {

// Words of `runtime.moduledata`. A table takes three: its address, its length and its capacity.
namespace module_word {
constexpr size_t header = 0;
constexpr size_t names = 1;
constexpr size_t units = 4;
constexpr size_t files = 7;
constexpr size_t values = 10;
constexpr size_t records = 13;
constexpr size_t starts = 16;
constexpr size_t text = 22;
constexpr size_t first_variables = 24;  // the start and end of each of four sections
constexpr size_t last_variables = 30;
}  // namespace module_word

constexpr uint32_t no_function_data = UINT32_MAX;

// The names of functions follow the header closely.
bool opens_module_data(std::span<const uint64_t> words) {
  return words[1] > words[0] && words[1] - words[0] <= 128 && words[2] > 0 && words[2] == words[3];
}

}  // namespace

// `runtime._func`. Its tables are offsets into `pctab`, and its data are addresses; either is 0 where there is none.
struct GoModule::Record {
  uint32_t name = 0;
  uint32_t frame_sizes = 0;
  uint32_t files = 0;
  uint32_t lines = 0;
  uint32_t unit = 0;
  uint32_t inlined_indexes = 0;
  uint32_t liveness_indexes = 0;
  uint64_t inlined_calls = 0;
  uint64_t argument_places = 0;
  uint64_t liveness = 0;
  uint8_t id = 0;
  bool is_outermost = false;
};

std::optional<int32_t> go_table_value(std::string_view table, uint64_t offset) {
  Cursor runs(table, ByteOrder::little);
  uint32_t value = UINT32_MAX;
  for (uint64_t end = 0;;) {
    const auto change = static_cast<uint32_t>(runs.varint());
    if (change == 0 && end != 0) return std::nullopt;
    value += (change >> 1U) ^ -(change & 1U);
    end += static_cast<uint32_t>(runs.varint());
    if (!runs.ok()) return std::nullopt;
    if (offset < end) return static_cast<int32_t>(value);
  }
}

std::optional<GoModule> GoModule::find_between(uint64_t start, uint64_t end, const ProcessMemory& memory,
                                               const GoRelease& release) {
  constexpr size_t step_words = 8192;
  constexpr size_t telling_words = 4;
  constexpr uint64_t most_bytes = uint64_t{1} << 30U;
  for (uint64_t at = start; at < end && at - start < most_bytes; at += 8 * step_words) {
    std::vector<uint64_t> words(std::min(step_words + telling_words, (end - at) / 8));
    if (!memory.read_values(at, std::span(words))) break;
    for (size_t index = 0; index + telling_words <= words.size(); ++index) {
      if (!opens_module_data(std::span(words).subspan(index))) continue;
      if (auto module = GoModule::at(at + 8 * index, memory, release)) return module;
    }
  }
  return std::nullopt;
}

std::optional<GoModule> GoModule::at(uint64_t address, const ProcessMemory& memory, const GoRelease& release) {
  struct Header {
    uint32_t magic;
    uint32_t sizes;
    uint64_t functions;
  };
  constexpr uint32_t of_x86_64 = 0x0801'0000;  // an instruction has any size, and a pointer has 8 bytes
  constexpr uint64_t most_functions = 1U << 23U;
  GoModule module(memory, release);
  module.address_ = address;
  if (!memory.read_values(address, std::span(module.words_)) || !opens_module_data(module.words_)) return std::nullopt;
  const auto header = memory.value_at<Header>(module.words_[module_word::header]);
  if (!header || header->magic != release.table_magic || header->sizes != of_x86_64 ||
      header->functions > most_functions || header->functions + 1 != module.words_[module_word::starts + 1])
    return std::nullopt;
  module.starts_.resize(header->functions + 1);
  if (!memory.read_values(module.words_[module_word::starts], std::span(module.starts_)) ||
      !std::ranges::is_sorted(module.starts_, {}, &FunctionStart::entry))
    return std::nullopt;
  return module;
}

// `next` is the last field. Those before it change with most releases, but none of them points at a module.
std::optional<GoModule> GoModule::next() const {
  for (const uint64_t word : std::span(words_).subspan(release_.types_word)) {
    if (auto module = word != address_ ? at(word, *memory_, release_) : std::nullopt) return module;
  }
  return std::nullopt;
}

bool GoModule::has_code_at(uint64_t address) const {
  const uint64_t offset = address - words_[module_word::text];
  return offset >= starts_.front().entry && offset < starts_.back().entry;
}

bool GoModule::has_variable_at(uint64_t address) const {
  for (size_t word = module_word::first_variables; word <= module_word::last_variables; word += 2) {
    if (address >= words_.at(word) && address < words_.at(word + 1)) return true;
  }
  return false;
}

bool GoModule::has_type_at(uint64_t address) const {
  return address >= types() && address < words_.at(release_.types_word + 1);
}

GoFunction GoModule::function(size_t index) const {
  const uint64_t text = words_[module_word::text];
  return {text + starts_[index].entry, text + starts_[index + 1].entry,
          words_[module_word::records] + starts_[index].record};
}

// The runtime lies near the start, so most names are never read.
std::optional<GoFunction> GoModule::function_named(std::string_view name) {
  constexpr size_t longest_wanted = 48;
  const std::string wanted(name);
  for (; !runtime_functions_.contains(wanted); ++functions_named_) {
    if (functions_named_ + 1 == starts_.size()) return std::nullopt;
    const auto offset = memory_->value_at<uint32_t>(function(functions_named_).record + 4);
    const std::string text = offset ? part_of(module_word::names, *offset, longest_wanted) : "";
    if (text.starts_with("runtime.")) runtime_functions_.emplace(text.substr(0, text.find('\0')), functions_named_);
  }
  return function(runtime_functions_[wanted]);
}

std::string GoModule::part_of(size_t table_word, uint64_t offset, size_t most) const {
  const uint64_t size = words_.at(table_word + 1);
  std::string bytes(offset < size ? std::min(most, size - offset) : 0, '\0');
  return memory_->read(words_.at(table_word) + offset, bytes) ? bytes : "";
}

std::optional<std::string> GoModule::name_in(size_t table_word, uint64_t offset) const {
  // Type arguments are spelled out, and make some names very long.
  constexpr size_t longest_name = 1U << 16U;
  if (offset >= words_.at(table_word + 1)) return std::nullopt;
  return memory_->text_at(words_.at(table_word) + offset, longest_name);
}

// A table does not state its length, and most are short.
std::optional<int32_t> GoModule::value_in(uint32_t start, uint64_t offset) const {
  if (start == 0) return -1;
  for (const size_t size : {size_t{512}, size_t{16} << 10U, size_t{1} << 20U}) {
    if (const auto value = go_table_value(part_of(module_word::values, start, size), offset)) return value;
  }
  return std::nullopt;
}

std::optional<GoModule::Record> GoModule::record_of(const GoFunction& function) const {
  const std::string bytes = part_of(module_word::records, function.record - words_[module_word::records], 256);
  const Cursor start(bytes, ByteOrder::little);
  Cursor fields = start.ahead(16);
  Record record{
      .name = start.ahead(4).u32(), .frame_sizes = fields.u32(), .files = fields.u32(), .lines = fields.u32()};
  const uint32_t table_count = fields.u32();
  record.unit = fields.u32();
  fields = start.ahead(release_.function_id_offset);
  record.id = fields.u8();
  record.is_outermost = (fields.u8() & 1U) != 0;
  fields.u8();
  const uint8_t data_count = fields.u8();
  const Cursor tables(fields.take(size_t{4} * table_count), ByteOrder::little);
  const Cursor data(fields.take(size_t{4} * data_count), ByteOrder::little);
  const auto data_at = [&](size_t index) -> uint64_t {
    const uint32_t offset = index < data_count ? data.ahead(4 * index).u32() : no_function_data;
    return offset == no_function_data ? 0 : words_.at(release_.types_word + 3) + offset;
  };
  // The indexes are the `PCDATA_` and `FUNCDATA_` constants of `internal/abi`.
  record.inlined_indexes = tables.ahead(size_t{4} * 2).u32();
  record.liveness_indexes = tables.ahead(size_t{4} * 3).u32();
  record.inlined_calls = data_at(3);
  record.argument_places = data_at(5);
  record.liveness = data_at(6);
  return fields.ok() ? std::optional(record) : std::nullopt;
}

std::optional<GoSourceFrame> GoModule::source_frame(const Record& record, uint64_t offset, uint32_t name,
                                                    uint8_t id) const {
  auto function = name_in(module_word::names, name);
  if (!function) return std::nullopt;
  GoSourceFrame frame{std::move(*function), "?", 0, id == release_.wrapper_id};
  const int32_t file = value_in(record.files, offset).value_or(-1);
  const int32_t line = value_in(record.lines, offset).value_or(-1);
  const uint64_t index = uint64_t{record.unit} + static_cast<uint32_t>(file);
  if (file < 0 || line < 0 || index >= words_[module_word::units + 1]) return frame;
  const auto path = memory_->value_at<uint32_t>(words_[module_word::units] + 4 * index);
  frame.file = name_in(module_word::files, path.value_or(UINT32_MAX)).value_or("?");
  frame.line = line;
  return frame;
}

// Each inlined call names an instruction that has the position of that call in its caller.
std::vector<GoSourceFrame> GoModule::source_frames(const Record& record, uint64_t offset) const {
  constexpr size_t deepest_inlining = 100;
  std::vector<GoSourceFrame> frames;
  while (frames.size() < deepest_inlining) {
    const int32_t index = record.inlined_calls != 0 ? value_in(record.inlined_indexes, offset).value_or(-1) : -1;
    if (index < 0) {
      auto frame = source_frame(record, offset, record.name, record.id);
      if (!frame) break;
      frames.push_back(std::move(*frame));
      return frames;
    }
    std::string bytes(release_.inlined_call_size, '\0');
    if (!memory_->read(record.inlined_calls + static_cast<uint64_t>(index) * bytes.size(), bytes)) break;
    const Cursor call(bytes, ByteOrder::little);
    Cursor fields = call.ahead(release_.inlined_name_offset);
    auto frame = source_frame(record, offset, fields.u32(), call.ahead(release_.inlined_id_offset).u8());
    if (!frame) break;
    frames.push_back(std::move(*frame));
    offset = fields.u32();
  }
  return {};
}

// The places are pairs of an offset and a size, among marks for braces and for what is left out. The map of live ones
// opens with the offset from which arguments came in registers.
std::vector<GoArgument> GoModule::arguments(const Record& record, uint64_t offset) const {
  constexpr uint8_t first_mark = 0xF0;
  constexpr uint8_t end_mark = 0xFF;
  constexpr size_t most_arguments = 10;
  constexpr uint64_t longest_list = 171;
  const auto byte_at = [&](uint64_t address) { return memory_->value_at<uint8_t>(address).value_or(end_mark); };
  const int32_t map = record.liveness != 0 ? value_in(record.liveness_indexes, offset).value_or(-1) : -1;
  const uint8_t first_spilled = map > 0 ? byte_at(record.liveness) : end_mark;
  const unsigned live =
      map > 0 ? memory_->value_at<uint16_t>(record.liveness + static_cast<uint64_t>(map)).value_or(0) : 0;
  std::vector<GoArgument> found;
  unsigned spilled = 0;
  for (uint64_t at = 0; record.argument_places != 0 && at < longest_list && found.size() < most_arguments; ++at) {
    const uint8_t place = byte_at(record.argument_places + at);
    if (place == end_mark) break;
    if (place >= first_mark) continue;
    const uint8_t size = std::min<uint8_t>(byte_at(record.argument_places + ++at), 8);
    found.push_back({place, size, place < first_spilled || (live >> spilled & 1U) != 0});
    if (place >= first_spilled) ++spilled;
  }
  return found;
}

std::optional<GoInstruction> GoModule::instruction_at(uint64_t pc, uint64_t source_pc) const {
  if (!has_code_at(pc)) return std::nullopt;
  const auto after = std::ranges::upper_bound(starts_, pc - words_[module_word::text], {}, &FunctionStart::entry);
  const GoFunction found = function(static_cast<size_t>(after - starts_.begin()) - 1);
  const auto record = record_of(found);
  if (!record) return std::nullopt;
  const int32_t frame_bytes = value_in(record->frame_sizes, pc - found.entry).value_or(-1);
  const uint64_t offset = std::max(source_pc, found.entry) - found.entry;
  GoInstruction instruction{found.entry,
                            {static_cast<uint32_t>(frame_bytes), record->is_outermost, arguments(*record, offset)},
                            source_frames(*record, offset)};
  if (frame_bytes < 0 || instruction.frames.empty()) return std::nullopt;
  return instruction;
}

}  // namespace culprit
