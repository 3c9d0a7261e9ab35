#include "capture/go/go_runtime.h"

#include <elf.h>
#include <fmt/core.h>

#include <chrono>

#include "base/cursor.h"
#include "base/failure.h"
#include "base/scan.h"

namespace culprit {
namespace {

struct GoSlice {
  uint64_t start;
  uint64_t size;
  uint64_t capacity;

  [[nodiscard]] bool holds_up_to(uint64_t most) const { return size > 0 && size <= capacity && size <= most; }
};

// A run of fields in `runtime.sched`, whose type is never allocated and so is not described.
struct GoSchedulerCounts {
  int32_t idle;
  int32_t idle_locked;
  int64_t created;
  int32_t limit;
  int32_t of_system;
  int64_t freed;

  [[nodiscard]] bool are_sound() const {
    return freed >= 0 && created > freed && created - freed <= INT32_MAX && limit > 0 && idle >= 0 &&
           idle <= created - freed && of_system >= 0 && of_system <= created;
  }
};

constexpr uint64_t most_goroutines = 1U << 24U;
constexpr uint64_t most_processors = 1U << 16U;

// The kernel tells a program where its headers are.
std::optional<Mapping> first_mapping_of_program(const Target& target) {
  const std::string pairs = target.read("auxv").value_or("");
  Cursor vector(pairs, ByteOrder::little);
  while (vector.ok() && vector.u64() != AT_PHDR) vector.u64();
  const uint64_t headers = vector.u64();
  for (Mapping& mapping : target.mappings()) {
    if (headers >= mapping.start && headers < mapping.end) return std::move(mapping);
  }
  return std::nullopt;
}

// A restored container has a clock of its own.
int64_t monotonic_offset_of(const Target& target) {
  const std::string offsets = target.read("timens_offsets").value_or("");
  std::string_view line = after(offsets, "monotonic");
  constexpr int64_t most_seconds = 1'000'000'000;
  return std::clamp(whole_integer<int64_t>(take_word(line)).value_or(0), -most_seconds, most_seconds) * 1'000'000'000;
}

}  // namespace

GoRuntime::GoRuntime(const Target& target) : target_(target), memory_(target) {
  const ElfFile program(target.open("exe"));
  version_ = go_version_in(program.section(".go.buildinfo").value_or(ElfFile::Section{}).bytes);
  const auto release = go_release_of(version_);
  if (!release) {
    refuse(fmt::format("it was built with {}, and only the releases 1.{} to 1.{} are known",
                       version_.starts_with("go") ? version_ : "an old or unreleased Go", oldest_go_minor,
                       newest_go_minor));
  }
  if (program.machine() != EM_X86_64) refuse("it is not an x86-64 program");
  find_modules(program, *release);
  find_layout();
  find_goroutines();
  find_wait_reasons();
  find_thread_counts();
  find_processors();
  clock_offset_ = monotonic_offset_of(target) - monotonic_offset_of(Target(getpid()));
}

void GoRuntime::refuse(std::string_view reason) const {
  throw CaptureError(fmt::format("cannot read goroutines from the memory of process {}: {}", target_.pid(), reason));
}

void GoRuntime::find_modules(const ElfFile& program, const GoRelease& release) {
  const auto first = first_mapping_of_program(target_);
  // Go 1.26 gives the module a section of its own.
  auto section = program.section(".go.module");
  if (!section) section = program.section(".noptrdata");
  if (!first || !section) refuse("its program has no section for the runtime's data");
  const uint64_t start = section->address + program.load_bias(*first);
  constexpr size_t most_modules = 64;
  auto module = GoModule::find_between(start, start + section->size, memory_, release);
  if (!module) refuse("the runtime's table of functions was not found");
  const auto is_known = [&](const GoModule& other) { return other.types() == module->types(); };
  for (; module && modules_.size() < most_modules && std::ranges::none_of(modules_, is_known);
       module = modules_.back().next())
    modules_.push_back(std::move(*module));
}

// x86-64 code gives an address as four bytes of distance from the end of the instruction, after a byte that says so.
// Some of what this finds are other bytes that look the same.
std::vector<uint64_t> GoRuntime::addresses_in(std::string_view function) {
  constexpr uint64_t longest_function = 1U << 16U;
  const GoFunction found = modules_.front().function_named(function).value_or(GoFunction{});
  std::string code(std::min(found.end - found.entry, longest_function), '\0');
  std::vector<uint64_t> addresses;
  if (!memory_.read(found.entry, code)) return addresses;
  for (size_t at = 0; at + 5 <= code.size(); ++at) {
    Cursor bytes = Cursor(code, ByteOrder::little).ahead(at);
    if ((bytes.u8() & 0xC7U) == 5) addresses.push_back(found.entry + at + 5 + static_cast<int32_t>(bytes.u32()));
  }
  return addresses;
}

// The compiler can inline any one function, so there are several to look in.
template <class Predicate>
std::optional<uint64_t> GoRuntime::variable_in(Functions functions, Predicate is_wanted) {
  for (const std::string_view function : functions) {
    const std::vector<uint64_t> addresses = addresses_in(function);
    for (const uint64_t address : addresses) {
      if (address % 8 == 0 && modules_.front().has_variable_at(address) && is_wanted(address, addresses))
        return address;
    }
  }
  return std::nullopt;
}

std::optional<GoStruct> GoRuntime::struct_in(Functions functions, std::string_view name) {
  for (const std::string_view function : functions) {
    for (const uint64_t address : addresses_in(function)) {
      if (auto found = GoStruct::at(address, name, modules_.front(), memory_)) return found;
    }
  }
  return std::nullopt;
}

void GoRuntime::find_layout() {
  const auto field = [&](const GoStruct& type, const std::string& name, std::optional<size_t> size = std::nullopt) {
    const GoStruct::Field* found = type.field(name);
    if (found == nullptr || size.value_or(found->size) != found->size)
      refuse(fmt::format("its runtime lacks the field `{}` that {} has", name, version_));
    return *found;
  };
  const auto required = [&](std::optional<GoStruct> type) {
    if (!type) refuse("the runtime's types were not found");
    return std::move(*type);
  };
  const auto type_at = [&](uint64_t address, std::string_view name) {
    return required(GoStruct::at(address, name, modules_.front(), memory_));
  };
  const GoStruct g = required(struct_in({"runtime.malg", "runtime.newproc1", "runtime.allocm"}, "runtime.g"));
  const auto offset_within = [&](const std::string& outer, std::string_view type, const std::string& name) {
    const GoStruct inner = type_at(field(g, outer).type, type);
    return field(g, outer, inner.size()).offset + field(inner, name, 8).offset;
  };
  const GoStruct m = type_at(go_element_type(field(g, "m").type, memory_), "runtime.m");
  layout_ = {.size = g.size(),
             .stack_low = offset_within("stack", "runtime.stack", "lo"),
             .stack_high = offset_within("stack", "runtime.stack", "hi"),
             .outermost_sp = field(g, "stktopsp", 8).offset,
             .saved_sp = offset_within("sched", "runtime.gobuf", "sp"),
             .saved_pc = offset_within("sched", "runtime.gobuf", "pc"),
             .self = offset_within("sched", "runtime.gobuf", "g"),
             .syscall_sp = field(g, "syscallsp", 8).offset,
             .syscall_pc = field(g, "syscallpc", 8).offset,
             .thread = field(g, "m", 8).offset,
             .locked_thread = field(g, "lockedm", 8).offset,
             .status = field(g, "atomicstatus", 4).offset,
             .id = field(g, "goid", 8).offset,
             .wait_since = field(g, "waitsince", 8).offset,
             .wait_reason = field(g, "waitreason", 1).offset,
             .go_pc = field(g, "gopc", 8).offset,
             .start_pc = field(g, "startpc", 8).offset,
             .syscall_tick = field(m, "syscalltick", 4).offset};
  if (g.field("parentGoid") != nullptr) layout_.parent_id = field(g, "parentGoid", 8).offset;
}

// `runtime.allgs`. Each goroutine points at itself.
void GoRuntime::find_goroutines() {
  const auto is_list = [&](uint64_t address, const std::vector<uint64_t>& others) {
    const auto list = memory_.value_at<GoSlice>(address);
    if (!list || !list->holds_up_to(most_goroutines) || std::ranges::count(others, address + 8) == 0) return false;
    const auto first = memory_.value_at<uint64_t>(list->start);
    return first && memory_.value_at<uint64_t>(*first + layout_.self) == first;
  };
  const auto found = variable_in({"runtime.forEachG", "runtime.allgadd"}, is_list);
  if (!found) refuse("the runtime's list of goroutines was not found, as in a process that is just starting");
  all_goroutines_ = *found;
}

// `runtime.waitReasonStrings`, whose order changes between releases.
void GoRuntime::find_wait_reasons() {
  const auto read_reasons = [&](uint64_t address, const std::vector<uint64_t>& /*others*/) {
    constexpr uint64_t longest_reason = 64;
    wait_reasons_ = {""};
    while (wait_reasons_.size() <= UINT8_MAX) {
      const auto string = memory_.value_at<std::array<uint64_t, 2>>(address + 16 * wait_reasons_.size());
      if (!string || (*string)[1] > longest_reason) break;
      std::string reason((*string)[1], '\0');
      const auto is_plain = [](char c) { return is_letter(c) || contains(" ().-_", {&c, 1}); };
      if (!memory_.read((*string)[0], reason) || !std::ranges::all_of(reason, is_plain)) break;
      wait_reasons_.push_back(std::move(reason));
    }
    return wait_reason(2) == "IO wait";
  };
  if (!variable_in({"runtime.goroutineheader", "runtime.waitReason.String"}, read_reasons))
    refuse("the runtime's list of wait reasons was not found");
}

// The check of the limit uses exactly these three.
void GoRuntime::find_thread_counts() {
  constexpr uint64_t created = offsetof(GoSchedulerCounts, created);
  const auto is_created = [&](uint64_t address, const std::vector<uint64_t>& others) {
    return std::ranges::count(others, address - created + offsetof(GoSchedulerCounts, limit)) > 0 &&
           std::ranges::count(others, address - created + offsetof(GoSchedulerCounts, freed)) > 0;
  };
  if (const auto found = variable_in({"runtime.checkmcount", "runtime.mReserveID"}, is_created))
    thread_counts_ = *found - created;
}

// `runtime.allp`, in which each has its index as its id.
void GoRuntime::find_processors() {
  const auto p = struct_in({"runtime.procresize"}, "runtime.p");
  const GoStruct::Field* id = p ? p->field("id") : nullptr;
  if (id == nullptr) return;
  const auto is_list = [&](uint64_t address, const std::vector<uint64_t>& others) {
    const auto list = memory_.value_at<GoSlice>(address);
    if (!list || !list->holds_up_to(most_processors) || std::ranges::count(others, address + 8) == 0) return false;
    const auto last = memory_.value_at<uint64_t>(list->start + 8 * (list->size - 1));
    return last && memory_.value_at<uint32_t>(*last + id->offset) == list->size - 1;
  };
  all_processors_ = variable_in({"runtime.preemptall", "runtime.retake"}, is_list);
}

std::string_view GoRuntime::wait_reason(size_t index) const {
  return index < wait_reasons_.size() ? wait_reasons_[index] : std::string_view();
}

std::optional<GoInstruction> GoRuntime::instruction_at(uint64_t pc, uint64_t source_pc) const {
  const auto module = std::ranges::find_if(modules_, [&](const GoModule& one) { return one.has_code_at(pc); });
  return module != modules_.end() ? module->instruction_at(pc, source_pc) : std::nullopt;
}

// The list only grows. It moves as it does, and the collector then frees the old one.
std::vector<uint64_t> GoRuntime::goroutines() const {
  for (int tries = 0; tries < 20; ++tries) {
    const auto list = memory_.value_at<GoSlice>(all_goroutines_);
    if (!list || !list->holds_up_to(most_goroutines)) continue;
    std::vector<uint64_t> addresses(list->size);
    if (memory_.read_values(list->start, std::span(addresses)) &&
        memory_.value_at<uint64_t>(all_goroutines_) == list->start)
      return addresses;
  }
  refuse("the runtime's list of goroutines cannot be read");
}

std::optional<GoThreadCounts> GoRuntime::thread_counts() const {
  const auto counts = thread_counts_ ? memory_.value_at<GoSchedulerCounts>(*thread_counts_) : std::nullopt;
  if (!counts || !counts->are_sound()) return std::nullopt;
  return GoThreadCounts{counts->created - counts->freed, counts->idle, counts->limit};
}

std::optional<uint64_t> GoRuntime::max_procs() const {
  const auto list = all_processors_ ? memory_.value_at<GoSlice>(*all_processors_) : std::nullopt;
  return list && list->holds_up_to(most_processors) ? std::optional(list->size) : std::nullopt;
}

int64_t GoRuntime::nanoseconds() const {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count() + clock_offset_;
}

}  // namespace culprit
