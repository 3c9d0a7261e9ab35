#include "formats/go/profile_text.h"

#include <fmt/core.h>

#include <cmath>

#include "base/scan.h"
#include "base/wording.h"
#include "formats/go/profile_builder.h"
#include "formats/go/traceback_text.h"

namespace culprit {
namespace {

struct TextSample {
  double count = 0;
  double amount = 0;
  uint32_t line = 0;
  uint64_t top_address = 0;
  bool has_hidden_top = false;
  Symbol labels;
  std::vector<PrintedFrame> frames;
  GoStack stack;
};

// An object of this size is sampled with a chance of 1 - e^(-size / rate).
double unsampling_factor(double objects, double bytes, double rate) {
  return objects > 0 && bytes > 0 && rate > 1 ? 1 / -std::expm1(-bytes / objects / rate) : 1;
}

class ProfileTextReader : public LineFormat {
 public:
  explicit ProfileTextReader(const ReadContext& context) : context_(context) {}

  bool claim(const Line& line) override {
    if (line.text.empty()) return builder_.has_value();
    return (builder_ && claim_body(line)) || claim_title(line);
  }

  void finish() override {
    if (!builder_) return;
    end_sample();
    mark_parked();
    for (const TextSample& sample : samples_)
      builder_->add(sample.stack, sample.count, sample.amount, sample.labels, sample.line);
    const bool is_whole = listed_total_ >= stated_total_;
    if (!is_whole) {
      context_.add_problem(builder_->kind(),
                           fmt::format("the profile is cut short: it lists {:.0f} of the {:.0f} in its title",
                                       listed_total_, stated_total_));
    }
    builder_->finish(is_whole);
    builder_.reset();
    samples_.clear();
  }

 private:
  bool claim_title(const Line& line) {
    std::string_view text = line.text;
    if (text == "--- mutex:" || text == "--- contention:")
      return begin(text == "--- mutex:" ? Counted::mutex : Counted::block, 0, line);
    if (!is_digit(text.back()) || !is_lower(text.front())) return false;
    if (text.starts_with("heap profile: ") && contains(text, "@ heap")) {
      begin(Counted::heap, leading_decimal(after(text, ": ")).value_or(0), line);
      // The title has twice the rate, for the sake of an older tool.
      rate_ = leading_decimal(after_last(text, '/')).value_or(0) / 2;
      return true;
    }
    const std::string_view name = take_word(text);
    const auto total = take(text, " profile: total ") ? leading_decimal(text) : std::nullopt;
    if (!total) return false;
    if (name == "threadcreate") return begin(Counted::threads, *total, line);
    if (name == "goroutine") return begin(Counted::goroutines, *total, line);
    if (name == "goroutineleak") return begin(Counted::leaked_goroutines, *total, line);
    finish();
    context_.file.looks_like = "a Go profile of the application's own, which `go tool pprof` reads";
    return true;
  }

  bool begin(Counted counted, double total, const Line& line) {
    finish();
    builder_.emplace(counted, GoForm::text_profile, line.number, context_);
    stated_total_ = total;
    listed_total_ = 0;
    rate_ = 0;
    return true;
  }

  bool claim_body(const Line& line) {
    std::string_view text = line.text;
    if (take(text, "#")) return claim_comment(trim_left(text), line.number);
    if (take(text, "cycles/second=")) rate_ = leading_decimal(text).value_or(0);
    if (text.size() < line.text.size() || text.starts_with("sampling period=")) return true;
    const size_t at = text.find(" @");
    if (at == std::string_view::npos || !is_digit(text.front())) return false;
    std::string_view figures = text.substr(0, at);
    if (figures.find_first_not_of("0123456789:[] ") != std::string_view::npos) return false;
    const auto next = [&] {
      take_while(figures, [](char c) { return !is_digit(c); });
      return take_decimal(figures).value_or(0);
    };
    end_sample();
    is_in_sample_ = true;
    TextSample& sample = samples_.emplace_back(TextSample{.count = next(), .amount = next(), .line = line.number});
    listed_total_ += sample.count;
    sample.top_address = leading_integer(trim_left(text.substr(at + 2))).value_or(0);
    if (builder_->counts() == Counted::heap) {
      const double factor = unsampling_factor(sample.count, sample.amount, rate_);
      sample.count *= factor;
      sample.amount *= factor;
      const double objects = next();
      const double bytes = next();
      builder_->profile().allocated_bytes += bytes * unsampling_factor(objects, bytes, rate_);
    } else if (builder_->counts() == Counted::mutex || builder_->counts() == Counted::block) {
      sample.count = std::exchange(sample.amount, rate_ > 0 ? sample.count / rate_ : 0);
    }
    return true;
  }

  bool claim_comment(std::string_view text, uint32_t line) {
    if (!is_in_sample_) return false;
    TextSample& sample = samples_.back();
    if (take(text, "labels: ")) {
      sample.labels = intern_quoted_labels(text, context_);
      return true;
    }
    if (!text.starts_with("0x")) return builder_->counts() == Counted::heap;
    const uint64_t address = leading_integer(take_word(text)).value_or(0);
    const std::string_view function = before(trim_left(text), "+0x");
    std::string_view place = after(text, "+0x");
    take_word(place);
    const auto location = parse_go_location(trim_left(place));
    if (!location) return true;
    // A frame is printed with the address of its call, which is just before the one that it returns to.
    constexpr uint64_t longest_call = 8;
    if (sample.frames.empty()) sample.has_hidden_top = sample.top_address - address > longest_call;
    sample.frames.push_back({intern_go_frame(function, location->file, location->line, context_),
                             {line - sample.line, context_.intern(location->text)}});
    return true;
  }

  void end_sample() {
    if (!std::exchange(is_in_sample_, false)) return;
    samples_.back().stack = make_go_stack(std::exchange(samples_.back().frames, {}), nullptr, context_);
  }

  // Every parked goroutine has the same address on top, and more stacks are parked than are anywhere else.
  void mark_parked() {
    Groups<uint64_t, std::pair<size_t, double>> tops;
    for (const TextSample& sample : samples_) {
      if (!sample.has_hidden_top || sample.stack.wait == GoWait::syscall) continue;
      auto& [known_waits, goroutines] = tops[sample.top_address];
      known_waits += sample.stack.wait != GoWait::unknown ? 1 : 0;
      goroutines += sample.count;
    }
    const auto parking = std::ranges::max_element(tops, {}, [](const auto& entry) { return entry.second; });
    for (TextSample& sample : samples_) {
      if (parking != tops.end() && sample.top_address == parking->first && sample.stack.wait == GoWait::unknown)
        sample.stack.wait = GoWait::channel;
    }
  }

  const ReadContext& context_;
  std::optional<ProfileBuilder> builder_;
  std::vector<TextSample> samples_;
  bool is_in_sample_ = false;
  double stated_total_ = 0;
  double listed_total_ = 0;
  double rate_ = 0;  // bytes between samples of the heap, or cycles in a second
};

}  // namespace

std::unique_ptr<LineFormat> make_profile_text_reader(const ReadContext& context) {
  return std::make_unique<ProfileTextReader>(context);
}

}  // namespace culprit
