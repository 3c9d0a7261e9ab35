#include "formats/hot_threads/hot_threads.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "formats/java/dump_builder.h"

namespace culprit {
namespace {

class HotThreadsReader : public LineFormat {
 public:
  explicit HotThreadsReader(const ReadContext& context) : context_(context), builder_(context) {}

  bool claim(const Line& line) override {
    std::string_view text = line.text;
    if (take(text, "::: ")) {
      begin_dump(line.number);
      // The node's name and ids; one of them changes with every start.
      builder_.dump().run_fingerprint = std::hash<std::string_view>()(text);
      builder_.dump().origin.writer = builder_.thread_name(before(after(text, "{"), "}"));
    } else if (take(text, "Hot threads at ")) {
      if (!builder_.has_dump() || builder_.dump().time) begin_dump(line.number);
      builder_.dump().time = leading_timestamp(text);
    } else if (auto percent = take_decimal(text); percent && take(text, "% ") && contains(text, " by thread '")) {
      if (!builder_.has_dump()) begin_dump(line.number);
      begin_thread(text, *percent, line.number);
    } else if (!builder_.has_thread()) {
      return false;
    } else if (contains(line.text, "snapshots sharing following") || line.text == "unique snapshot") {
      is_first_stack_ = builder_.frames().empty();
    } else if (line.text.empty()) {
      builder_.end_thread();
    } else {
      const bool is_frame = !is_first_stack_ || builder_.add_frame(line.text, FrameSyntax::java, line.number);
      if (!line.is_terminated && !line.text.ends_with(')')) {
        context_.add_problem(EvidenceKind::thread_dump,
                             fmt::format("the hot threads are cut short at line {}", line.number));
      }
      return is_frame;
    }
    return true;
  }

  void finish() override { builder_.end_dump(); }

 private:
  void begin_dump(uint32_t line) {
    builder_.begin_dump(line).traits = {.tool = "hot threads", .lists_all_platform_threads = false, .is_atomic = false};
  }

  void begin_thread(std::string_view text, double percent, uint32_t line) {
    Thread& thread = builder_.begin_thread(before_last(after(text, " by thread '"), '\''), line);
    is_first_stack_ = true;
    if (!contains(text, " cpu usage by ")) return;
    thread.cpu_share = static_cast<float>(leading_decimal(after(text, "[cpu=")).value_or(percent) / 100);
  }

  const ReadContext& context_;
  DumpBuilder builder_;
  bool is_first_stack_ = true;
};

}  // namespace

std::unique_ptr<LineFormat> make_hot_threads_reader(const ReadContext& context) {
  return std::make_unique<HotThreadsReader>(context);
}

}  // namespace culprit
