#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "base/progress.h"
#include "serve/exchange.h"

namespace culprit {

// Runs one piece of work after the other, on a thread of its own. What takes longer than a moment is answered as
// pending, and collected by asking again under the same key.
class Jobs {
 public:
  using Work = std::function<std::string(Progress&)>;

  Jobs() : worker_([this](const std::stop_token& stop) { work(stop); }) {}

  HttpResponse ask(const std::string& key, Work work);
  // Forgets the work whose key starts so, and asks it to stop.
  void abandon(std::string_view key_start);

 private:
  struct Job {
    std::string key;
    Work work;
    Progress progress;
    std::chrono::steady_clock::time_point last_asked;
    std::optional<HttpResponse> answer;
  };

  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::shared_ptr<Job>> jobs_;
  std::shared_ptr<Job> running_;
  std::jthread worker_;
};

}  // namespace culprit
