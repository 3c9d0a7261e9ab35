#include "formats/vm_info/vm_info.h"

#include "base/scan.h"
#include "formats/gc/gc_text.h"
#include "formats/gc/heap_summary.h"
#include "formats/java/jcmd_pid.h"

namespace culprit {
namespace {

class VmInfoReader : public LineFormat {
 public:
  explicit VmInfoReader(const ReadContext& context) : context_(context) {}

  bool claim(const Line& line) override {
    std::string_view text = line.text;
    if (const auto pid = jcmd_pid(text)) pid_ = pid;
    take(text, "Non-default VM flags: ");
    const bool is_flag_list = text.starts_with("-XX:");
    if (is_flag_list) read_flags(text, flags_);
    if (!is_flag_list && !read_flag_row(text, flags_)) return read_heap_summary(line, heap_);
    if (flags_line_ == 0) flags_line_ = line.number;
    return true;
  }

  void finish() override {
    auto& reports = context_.file.vm_reports;
    if (!flags_.empty())
      reports.push_back({.origin = context_.origin,
                         .kind = EvidenceKind::vm_flags,
                         .line = flags_line_,
                         .pid = pid_,
                         .flags = flags_});
    if (heap_)
      reports.push_back({.origin = context_.origin,
                         .kind = EvidenceKind::heap_info,
                         .line = heap_->line,
                         .pid = pid_,
                         .heap = heap_});
  }

 private:
  const ReadContext& context_;
  std::optional<uint32_t> pid_;
  VmFlags flags_;
  uint32_t flags_line_ = 0;
  std::optional<HeapReading> heap_;
};

}  // namespace

std::unique_ptr<LineFormat> make_vm_info_reader(const ReadContext& context) {
  return std::make_unique<VmInfoReader>(context);
}

}  // namespace culprit
