#include "formats/safepoint_watch/watch_text.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "formats/java/frame_text.h"
#include "formats/java/java_version.h"

namespace culprit {
namespace {

// Words of the form `key=value`.
struct KeyedWords {
  std::string_view text;

  [[nodiscard]] std::string_view word(std::string_view key) const {
    for (std::string_view word : split_words(text)) {
      if (take(word, key) && take(word, "=")) return word;
    }
    return {};
  }
  [[nodiscard]] double number(std::string_view key) const { return leading_decimal(word(key)).value_or(0); }
  // The first of the names stands for any other word.
  template <class Choice>
  [[nodiscard]] Choice choice(std::string_view key, std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, word(key));
    return static_cast<Choice>(found == names.end() ? 0 : found - names.begin());
  }
};

class SafepointWatchReader : public LineFormat {
 public:
  explicit SafepointWatchReader(const ReadContext& context) : context_(context) {}

  bool claim(const Line& line) override {
    std::string_view text = line.text;
    if (take(text, "Safepoint watch: format=")) return begin(text, line.number);
    if (!report_) return false;
    if (text == "End of safepoint watch") return end(), true;
    if (text.empty() || !line.is_terminated) return true;
    std::vector<WatchedDelay>& delays = report_->watched.delays;
    if (take(text, "Late thread: \"")) return delays.push_back(read_heading(text, line)), true;
    return !delays.empty() && read_detail(line, delays.back());
  }

  void finish() override {
    if (!report_) return;
    context_.add_problem(EvidenceKind::safepoint_watch,
                         fmt::format("the watch at line {} is cut off; later delays are missing", report_->line));
    end();
  }

 private:
  bool begin(std::string_view text, uint32_t line) {
    finish();
    if (take_integer(text) != 1U) {
      context_.add_problem(EvidenceKind::safepoint_watch, "it is in a newer format; upgrade culprit");
      return true;
    }
    const KeyedWords words{text};
    report_ = {.origin = context_.origin,
               .kind = EvidenceKind::safepoint_watch,
               .line = line,
               .pid = whole_integer<uint32_t>(words.word("pid")),
               .runtime = java_runtime(words.word("jvm"), context_.dictionary.symbols),
               .watched = {words.number("seconds")}};
    if (const std::string_view polls = words.word("counted_loop_polls"); !polls.empty())
      report_->flags["UseCountedLoopSafepoints"] = polls == "yes" ? 1 : 0;
    return true;
  }

  void end() {
    if (report_) context_.file.vm_reports.push_back(std::move(*report_));
    report_.reset();
  }

  [[nodiscard]] WatchedDelay read_heading(std::string_view text, const Line& line) const {
    const KeyedWords words{after_last(text, '"')};
    return {.heading = context_.quote(line.number, line.text),
            .thread = context_.intern(before_last(text, '"')),
            .at_seconds = words.number("at"),
            .request = words.choice<StopRequest>("for", stop_request_names),
            .operation = context_.intern(words.word("operation")),
            .has_ended = words.word("ended") != "no",
            .times = {words.number("seconds")}};
  }

  bool read_detail(const Line& line, WatchedDelay& delay) const {
    std::string_view text = line.text;
    const KeyedWords words{text};
    if (take(text, "Spent: ")) {
      delay.spent = context_.quote(line.number, line.text);
      delay.times = {delay.times.seconds,     words.number("user"),
                     words.number("kernel"),  words.number("queued"),
                     words.number("blocked"), whole_integer(words.word("major_faults")).value_or(0)};
    } else if (take(text, "Running: ")) {
      delay.is_in_vm = words.word("code") == "vm";
      delay.basis = words.choice<LoopBasis>("loop", loop_basis_names);
      delay.stub = context_.intern(words.word("stub"));
    } else if (take(text, "No stack: ")) {
      delay.obstacle = text;
    } else if (text.starts_with("at ")) {
      add_frame(text, line, delay.frames);
    } else if (take(text, "perhaps ")) {
      add_frame(fmt::format("at {}", text), line, delay.candidates);
    } else {
      return false;
    }
    return true;
  }

  void add_frame(std::string_view text, const Line& line, std::vector<QuotedFrame>& frames) const {
    auto frame = parse_frame(text, FrameSyntax::java, context_.dictionary.symbols);
    if (!frame) return;
    Quote quote = context_.quote(line.number, line.text);
    quote.brief = "at " + frame->short_text();
    frames.push_back({context_.dictionary.frames.intern(*frame), std::move(quote), text.ends_with(") inlined")});
  }

  const ReadContext& context_;
  std::optional<VmReport> report_;
};

}  // namespace

std::unique_ptr<LineFormat> make_safepoint_watch_reader(const ReadContext& context) {
  return std::make_unique<SafepointWatchReader>(context);
}

}  // namespace culprit
