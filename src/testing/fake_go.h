// Writes the output of an imagined Go process, so that a test can state a situation in a few lines.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "testing/examined.h"

namespace culprit {

// A frame is `function:line`, or `function(arguments):line`. Stacks are innermost first.
using GoFrames = std::vector<std::string>;
GoFrames operator+(GoFrames inner, const GoFrames& outer);

GoFrames go_lock(std::string_view address);
GoFrames go_read_lock();
GoFrames go_write_lock();
GoFrames go_group_wait();
GoFrames go_socket_read();
GoFrames go_http_call();
GoFrames go_handler();
GoFrames go_idle_connection();

struct FakeGoroutines {
  std::string state;
  GoFrames frames;
  size_t count = 1;
  uint64_t first_id = 0;  // by default after those before
  uint64_t id_step = 1;
  std::string created_by = "main.main:20";
  uint64_t parent = 1;  // 0 for a parent of its own that has ended
  std::function<unsigned(size_t)> minutes;
};

// As `debug=2` prints them, after the goroutine that takes the dump and `main`.
std::string go_traceback(const std::vector<FakeGoroutines>& groups);
std::string go_text_profile(const std::vector<FakeGoroutines>& groups);

struct FakeProfileSample {
  GoFrames frames;
  std::vector<int64_t> values;
};
std::string go_binary_profile(const std::vector<std::string>& types, const std::vector<FakeProfileSample>& samples,
                              int64_t seconds = 0);

// One folder for each moment, ten seconds apart.
std::vector<NamedText> go_moments(const std::vector<std::vector<FakeGoroutines>>& moments);

}  // namespace culprit
