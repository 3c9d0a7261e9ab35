#include "input/json_events.h"

#include <fmt/core.h>

#include <iterator>
#include <nlohmann/json.hpp>
#include <vector>

#include "input/limits.h"
#include "input/lines.h"

namespace culprit {
namespace {

// Adapts nlohmann's SAX interface to a listener.
class SaxAdapter {
 public:
  explicit SaxAdapter(JsonListener& listener) : listener_(listener) {}

  bool null() { return counted(); }
  bool boolean(bool value) { return report(value ? "true" : "false"); }
  bool number_integer(int64_t value) { return report(std::to_string(value)); }
  bool number_unsigned(uint64_t value) { return report(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return report(text); }
  bool string(const std::string& text) { return report(text); }
  bool binary(const nlohmann::json::binary_t& /*value*/) { return counted(); }
  bool key(const std::string& name) {
    key_ = name;
    return counted();
  }
  bool start_object(size_t /*size*/) {
    listener_.open_object(key_);
    return enter();
  }
  bool end_object() {
    leave();
    listener_.close_object(key_);
    return true;
  }
  bool start_array(size_t /*size*/) { return enter(); }
  bool end_array() {
    leave();
    return true;
  }
  static bool parse_error(size_t /*position*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

  [[nodiscard]] bool is_too_deep() const { return outer_keys_.size() > max_json_depth; }
  [[nodiscard]] uint64_t events() const { return events_; }

 private:
  bool counted() {
    ++events_;
    return true;
  }
  bool report(std::string_view text) {
    listener_.value(key_, text);
    return counted();
  }
  bool enter() {
    outer_keys_.push_back(key_);
    return counted() && !is_too_deep();
  }
  void leave() {
    key_ = std::move(outer_keys_.back());
    outer_keys_.pop_back();
  }

  JsonListener& listener_;
  std::string key_;
  std::vector<std::string> outer_keys_;
  uint64_t events_ = 0;
};

// Feeds a source to the parser byte by byte, counting lines.
class JsonFeed {
 public:
  JsonFeed(Source& source, uint32_t& line, const SaxAdapter& adapter)
      : source_(source), line_(line), adapter_(adapter) {}

  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    explicit Iterator(JsonFeed* feed) : feed_(feed) {}
    char operator*() const { return feed_->source_.window().front(); }
    Iterator& operator++() {
      feed_->line_ += **this == '\n' ? 1 : 0;
      feed_->source_.consume(1);
      return *this;
    }
    // Only the end is ever compared with.
    bool operator==(const Iterator& /*end*/) const { return feed_->source_.window().empty() && !feed_->refill(); }

   private:
    JsonFeed* feed_;
  };

 private:
  // The parser buffers a whole token, so a token gets the limit that a line has elsewhere.
  bool refill() {
    if (adapter_.events() != events_at_refill_) token_bytes_ = 0;
    events_at_refill_ = adapter_.events();
    if (token_bytes_ > max_line_bytes) source_.fail(line_too_long(line_));
    const bool has_more = source_.extend();
    token_bytes_ += source_.window().size();
    return has_more;
  }

  Source& source_;
  uint32_t& line_;
  const SaxAdapter& adapter_;
  uint64_t events_at_refill_ = 0;
  size_t token_bytes_ = 0;
};

}  // namespace

bool parse_json(std::string_view text, JsonListener& listener) {
  SaxAdapter adapter(listener);
  return nlohmann::json::sax_parse(text.begin(), text.end(), &adapter);
}

std::string parse_json(Source& source, uint32_t& line, JsonListener& listener) {
  SaxAdapter adapter(listener);
  JsonFeed feed(source, line, adapter);
  const JsonFeed::Iterator position(&feed);
  if (nlohmann::json::sax_parse(position, position, &adapter, nlohmann::json::input_format_t::json, false)) return {};
  if (adapter.is_too_deep()) return fmt::format("JSON nests more than {} deep, which is the limit", max_json_depth);
  return source.peek(1).empty() ? "the JSON is cut short" : "the JSON is malformed";
}

}  // namespace culprit
