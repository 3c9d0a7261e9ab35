#include "formats/vm_errors/vm_errors.h"

#include <array>

#include "base/scan.h"

namespace culprit {
namespace {

constexpr auto memory_messages = std::to_array<std::pair<std::string_view, ErrorKind>>({
    {"Java heap space", ErrorKind::heap},
    {"GC overhead limit exceeded", ErrorKind::heap},
    {"Metaspace", ErrorKind::metaspace},
    {"Compressed class space", ErrorKind::metaspace},
    {"PermGen space", ErrorKind::metaspace},
    {"unable to create native thread", ErrorKind::threads},
    {"unable to create new native thread", ErrorKind::threads},
    {"Failed to create a thread", ErrorKind::threads},
    {"pthread_create failed", ErrorKind::threads},
    {"Direct buffer memory", ErrorKind::direct_memory},
    {"direct buffer memory", ErrorKind::direct_memory},
    {"Requested array size exceeds VM limit", ErrorKind::other_memory},
    {"insufficient memory for the Java Runtime Environment", ErrorKind::native_memory},
});

class VmErrorsReader : public LineFormat {
 public:
  explicit VmErrorsReader(const ReadContext& context) : context_(context) {}

  bool claim(const Line& line) override {
    constexpr std::string_view name = "OutOfMemoryError";
    const size_t at = line.text.find(name);
    const std::string_view message = at != std::string_view::npos ? line.text.substr(at + name.size()) : "";
    // The name also stands in frames, in the names of flags and in histograms.
    const bool is_thrown = at != std::string_view::npos && line.text.substr(0, at).ends_with("java.lang.") &&
                           (message.starts_with(": ") || message.starts_with(" thrown"));
    if (!is_thrown && !(line.text.starts_with('[') && contains(line.text, "pthread_create failed (EAGAIN)")))
      return false;
    VmError error = memory_error(is_thrown ? message : line.text, line.number, context_);
    error.is_fatal = contains_any(line.text, {"Terminating due to", "Aborting due to"});
    const auto known = std::ranges::find(errors_, error.kind, &VmError::kind);
    if (known == errors_.end()) {
      errors_.push_back(std::move(error));
    } else {
      ++known->count;
      known->is_fatal |= error.is_fatal;
    }
    return true;
  }

  void finish() override {
    if (errors_.empty()) return;
    context_.file.vm_reports.push_back({.origin = context_.origin,
                                        .kind = EvidenceKind::error_log,
                                        .line = errors_.front().quote.line,
                                        .errors = errors_});
  }

 private:
  const ReadContext& context_;
  std::vector<VmError> errors_;
};

}  // namespace

VmError memory_error(std::string_view message, uint32_t line, const ReadContext& context) {
  for (const auto& [wording, kind] : memory_messages) {
    if (contains(message, wording)) return {kind, context.quote(line, wording)};
  }
  return {ErrorKind::other_memory, context.quote(line, "OutOfMemoryError")};
}

std::unique_ptr<LineFormat> make_vm_errors_reader(const ReadContext& context) {
  return std::make_unique<VmErrorsReader>(context);
}

}  // namespace culprit
