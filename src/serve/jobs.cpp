#include "serve/jobs.h"

#include <algorithm>

#include "base/failure.h"
#include "render/page_json.h"

namespace culprit {
namespace {

HttpResponse outcome_of(const Jobs::Work& work, Progress& progress) {
  try {
    return {HttpStatus::ok, work(progress)};
  } catch (const UsageError& error) {
    return {HttpStatus::bad_request, error_json(error.what())};
  } catch (const Shortage& shortage) {
    return {HttpStatus::failed, error_json(std::string("the analysis ") + shortage.what())};
  } catch (const std::bad_alloc&) {
    return {HttpStatus::failed, error_json("out of memory")};
  }
}

}  // namespace

HttpResponse Jobs::ask(const std::string& key, Work work) {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  // The page asks again at once, so after this long it has gone on to something else.
  std::erase_if(jobs_, [&](const auto& job) {
    return job->progress.is_abandoned = job->key != key && now - job->last_asked > 3s;
  });
  auto found = std::ranges::find(jobs_, key, &Job::key);
  if (found == jobs_.end()) {
    constexpr size_t most_jobs = 64;
    if (jobs_.size() == most_jobs)
      return {HttpStatus::busy, error_json("too many questions at once; wait for the others")};
    found = jobs_.insert(found, std::make_shared<Job>());
    (*found)->key = key;
    (*found)->work = std::move(work);
    changed_.notify_all();
  }
  const std::shared_ptr<Job> job = *found;
  job->last_asked = now;
  if (changed_.wait_for(lock, 250ms, [&] { return job->answer.has_value(); })) {
    std::erase(jobs_, job);
    return std::move(job->answer).value_or(HttpResponse{});
  }
  const Progress& progress = (running_ != nullptr ? running_ : job)->progress;
  const double share = progress.share;
  return {HttpStatus::pending, pending_json(progress.doing.load(), share > 0 ? std::optional(share) : std::nullopt)};
}

void Jobs::abandon(std::string_view key_start) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(jobs_, [&](const auto& job) { return job->progress.is_abandoned = job->key.starts_with(key_start); });
}

void Jobs::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto next = [&] { return std::ranges::find_if(jobs_, [](const auto& job) { return !job->answer; }); };
  while (changed_.wait(lock, stop, [&] { return next() != jobs_.end(); })) {
    const std::shared_ptr<Job> job = running_ = *next();
    lock.unlock();
    HttpResponse answer = outcome_of(job->work, job->progress);
    lock.lock();
    job->answer = std::move(answer);
    running_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace culprit
