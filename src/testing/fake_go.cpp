#include "testing/fake_go.h"

#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>

#include "base/scan.h"

namespace culprit {
namespace {

struct FakeGoFrame {
  explicit FakeGoFrame(std::string_view text) : call(before_last(text, ':')), line(after_last(text, ':')) {
    function = call.ends_with(')') ? before_last(call, '(') : call;
    file = fmt::format("/src/{}/code.go", function.substr(0, function.find('.', function.rfind('/') + 1)));
  }

  std::string_view call;
  std::string_view line;
  std::string_view function;
  std::string file;
};

std::string printed_go_frames(const GoFrames& frames) {
  std::string text;
  for (const std::string& written : frames) {
    const FakeGoFrame frame(written);
    text += fmt::format("{}{}\n\t{}:{} +0x1d\n", frame.call, frame.call == frame.function ? "(0x0?)" : "", frame.file,
                        frame.line);
  }
  return text;
}

}  // namespace

GoFrames operator+(GoFrames inner, const GoFrames& outer) {
  inner.insert(inner.end(), outer.begin(), outer.end());
  return inner;
}

GoFrames go_lock(std::string_view address) {
  return {"sync.runtime_SemacquireMutex:95", fmt::format("sync.(*Mutex).lockSlow({}):149", address),
          "sync.(*Mutex).Lock(...):46"};
}
GoFrames go_read_lock() { return {"sync.runtime_SemacquireRWMutexR:100", "sync.(*RWMutex).RLock(...):74"}; }
GoFrames go_write_lock() { return {"sync.runtime_SemacquireRWMutex:105", "sync.(*RWMutex).Lock:155"}; }
GoFrames go_group_wait() { return {"sync.runtime_Semacquire:62", "sync.(*WaitGroup).Wait:116"}; }
GoFrames go_socket_read() {
  return {"internal/poll.runtime_pollWait:351", "internal/poll.(*FD).Read:165", "net.(*conn).Read:196"};
}
GoFrames go_http_call() {
  return {"net/http.(*persistConn).roundTrip:2911", "net/http.(*Client).do:733", "net/http.(*Client).Get:489"};
}
GoFrames go_handler() { return {"net/http.serverHandler.ServeHTTP:3311", "net/http.(*conn).serve:2073"}; }
GoFrames go_idle_connection() {
  return go_socket_read() + GoFrames{"bufio.(*Reader).Peek:152", "net/http.(*conn).serve:2109"};
}

std::string go_traceback(const std::vector<FakeGoroutines>& groups) {
  std::string body;
  uint64_t next_id = 10;
  uint64_t newest = 0;
  for (const FakeGoroutines& group : groups) {
    const FakeGoFrame creator(group.created_by);
    next_id = group.first_id != 0 ? group.first_id : next_id;
    for (size_t index = 0; index < group.count; ++index, next_id += group.id_step) {
      const unsigned minutes = group.minutes ? group.minutes(index) : 0;
      body += fmt::format("\ngoroutine {} [{}{}]:\n{}created by {} in goroutine {}\n\t{}:{} +0x45\n", next_id,
                          before(group.state, ","),
                          (minutes > 0 ? fmt::format(", {} minutes", minutes) : "") +
                              group.state.substr(before(group.state, ",").size()),
                          printed_go_frames(group.frames), creator.function,
                          group.parent != 0 ? group.parent : next_id - 1, creator.file, creator.line);
      newest = std::max(newest, next_id);
    }
  }
  return fmt::format("goroutine {} [running]:\n{}\ngoroutine 1 [select]:\n{}{}", newest + 2,
                     printed_go_frames({"runtime/pprof.writeGoroutine:782", "main.dump:9"}),
                     printed_go_frames({"main.(*Shop).Run(0xc000010000):7", "main.main:30"}), body);
}

std::string go_text_profile(const std::vector<FakeGoroutines>& groups) {
  std::string body;
  size_t total = 0;
  for (const FakeGoroutines& group : groups) {
    total += group.count;
    body += fmt::format("{} @ {} 0x500001\n", group.count, group.state == "syscall" ? "" : "0x43a0f6");
    for (const std::string& written : group.frames) {
      const FakeGoFrame frame(written);
      body += fmt::format("#\t0x500000\t{}+0x24\t\t{}:{}\n", frame.function, frame.file, frame.line);
    }
    body += '\n';
  }
  return fmt::format("goroutine profile: total {}\n{}", total, body);
}

std::string go_binary_profile(const std::vector<std::string>& types, const std::vector<FakeProfileSample>& samples,
                              int64_t seconds) {
  std::string bytes;
  protozero::pbf_writer profile(bytes);
  std::vector<std::string> texts{""};
  const auto add_text = [&](std::string_view text) {
    texts.emplace_back(text);
    return texts.size() - 1;
  };
  const auto add_numbers = [](protozero::pbf_writer& parent, uint32_t field, const std::vector<uint64_t>& numbers) {
    protozero::pbf_writer message(parent, field);
    for (uint32_t index = 0; index < numbers.size(); ++index) message.add_uint64(index + 1, numbers[index]);
  };
  if (seconds != 0) profile.add_int64(9, (1'800'000'000 + seconds) * 1'000'000'000);
  for (const std::string& type : types) add_numbers(profile, 1, {add_text(type), add_text("count")});
  uint64_t last_id = 0;
  for (const FakeProfileSample& sample : samples) {
    std::vector<uint64_t> ids;
    for (const std::string& written : sample.frames) {
      const FakeGoFrame frame(written);
      ids.push_back(++last_id);
      add_numbers(profile, 5, {last_id, add_text(frame.function), 0, add_text(frame.file)});
      protozero::pbf_writer location(profile, 4);
      location.add_uint64(1, last_id);
      add_numbers(location, 4, {last_id, leading_integer(frame.line).value_or(0)});
    }
    protozero::pbf_writer message(profile, 2);
    message.add_packed_uint64(1, ids.begin(), ids.end());
    message.add_packed_int64(2, sample.values.begin(), sample.values.end());
  }
  for (const std::string& text : texts) profile.add_string(6, text);
  return bytes;
}

std::vector<NamedText> go_moments(const std::vector<std::vector<FakeGoroutines>>& moments) {
  std::vector<NamedText> files;
  for (size_t index = 0; index < moments.size(); ++index) {
    files.push_back({fmt::format("run/t{}/goroutines.txt", index), go_traceback(moments[index])});
    files.push_back({fmt::format("run/t{}/time.txt", index), fmt::format("2030-01-01T10:00:{}0Z\n", index)});
  }
  return files;
}

}  // namespace culprit
