#include "capture/process_list.h"

#include <chrono>

#include "base/failure.h"
#include "base/scan.h"
#include "capture/clock.h"
#include "capture/elf_file.h"
#include "capture/jvm/perf_file.h"
#include "capture/runtime.h"

namespace culprit {
namespace {

// A static binary cannot load the modules that look users up elsewhere.
std::string user_named_in(std::string_view passwd, uid_t user) {
  while (!passwd.empty()) {
    std::string_view entry = take_field(passwd, '\n');
    const std::string_view name = take_field(entry, ':');
    if (leading_integer(after(entry, ":")) == user) return std::string(name);
  }
  return std::to_string(user);
}

// Since Go 1.18 the version follows a header of 32 bytes, after its length.
std::string go_version_of(const Target& target) {
  constexpr size_t header_bytes = 32;
  const ElfFile program(target.open("exe"));
  const std::string_view info = program.section(".go.buildinfo").value_or(ElfFile::Section{}).bytes;
  if (info.size() <= header_bytes) return "";
  std::string_view version = info.substr(header_bytes + 1, static_cast<uint8_t>(info[header_bytes]));
  return take(version, "go") ? std::string(before(version, " ")) : "";
}

std::optional<ListedProcess> describe_process(const Target& target, std::string_view passwd) {
  const std::string status = target.read("status").value_or("");
  const auto resident_kibibytes = leading_decimal(status_field(status, "VmRSS"));
  // The kernel's own threads have no memory.
  const RuntimeKind kind = resident_kibibytes ? runtime_of(target) : RuntimeKind::other;
  if (kind == RuntimeKind::other) return std::nullopt;
  const double now = wall_seconds();
  ListedProcess listed{.pid = target.pid(),
                       .user = user_named_in(passwd, target.user()),
                       .threads = leading_integer(status_field(status, "Threads")).value_or(0),
                       .resident_bytes = 1024 * resident_kibibytes.value_or(0),
                       .uptime_seconds = now - target.start_time(),
                       .program = std::string(before(after_last(target.link("exe"), '/'), " (deleted)"))};
  if (contains(status_field(status, "NStgid"), "\t")) listed.inner_pid = target.inner_pid();
  if (kind == RuntimeKind::go) {
    listed.runtime = trim("Go " + go_version_of(target));
    return listed;
  }
  const std::string counters = read_perf_file(target).value_or("");
  listed.runtime = trim((kind == RuntimeKind::openj9 ? "OpenJ9 " : "JVM ") +
                        std::string(PerfCounters(counters).text("java.property.java.version")));
  if (listed.program != "java") return listed;
  // The JVM knows it even if it came in an argument file.
  const std::string known(after_last(before(PerfCounters(counters).text("sun.rt.javaCommand"), " "), '/'));
  const std::string program = known.empty() ? java_program_in(target.read("cmdline").value_or("")) : known;
  if (!program.empty()) listed.program = program;
  return listed;
}

}  // namespace

std::string java_program_in(std::string_view command_line) {
  take_field(command_line, '\0');
  while (!command_line.empty()) {
    const std::string_view word = take_field(command_line, '\0');
    // What follows an argument file may be the program's own arguments.
    if (word.starts_with('@')) break;
    if (!word.starts_with('-')) return std::string(after_last(word, '/'));
    const bool takes_value = is_one_of(word, {"-cp", "-classpath", "-p", "--class-path", "--source", "--limit-modules",
                                              "--patch-module", "--enable-native-access"}) ||
                             (!contains(word, "=") && (word.starts_with("--add-") || word.ends_with("module-path")));
    if (takes_value) take_field(command_line, '\0');
  }
  return "";
}

ProcessList list_processes() {
  ProcessList list;
  const std::string passwd = read_host_file("/etc/passwd");
  for (const std::string& name : names_in(Descriptor(open("/proc", O_PATH | O_CLOEXEC)))) {
    const auto pid = whole_integer<pid_t>(name);
    try {
      if (auto listed = pid ? describe_process(Target(*pid), passwd) : std::nullopt)
        list.processes.push_back(std::move(*listed));
    } catch (const CaptureError&) {
      list.hidden += access(("/proc/" + name).c_str(), F_OK) == 0 ? 1 : 0;
    }
  }
  std::ranges::sort(list.processes, {}, &ListedProcess::pid);
  return list;
}

}  // namespace culprit
