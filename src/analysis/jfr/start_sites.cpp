#include "analysis/jfr/start_sites.h"

#include <span>

#include "analysis/thread_names.h"

namespace culprit {
namespace {

// The threads that were started with one stack.
struct StartPath {
  const Stack* stack = nullptr;
  Depth depth = 0;
  const ThreadEvent* latest = nullptr;
  std::vector<double> lives;  // of those that ended
  std::vector<const ThreadEvent*> alive;
  std::vector<const ThreadEvent*> survivors;

  [[nodiscard]] std::span<const Frame* const> callers() const { return std::span(stack->frames).subspan(depth); }
};

// A thread that is younger than this may yet end as the others did.
double usual_life_seconds(const std::vector<StartPath*>& paths) {
  std::vector<double> lives;
  for (const StartPath* path : paths) std::ranges::copy(path->lives, std::back_inserter(lives));
  if (lives.empty()) return 0;
  const auto long_life = lives.begin() + std::ssize(lives) * 9 / 10;
  std::nth_element(lives.begin(), long_life, lives.end());
  return 2 * *long_life;
}

std::optional<Depth> fork_from(std::span<const StartPath* const> ending, const StartPath& path,
                               Activities& activities) {
  // Where the same stack also starts many threads that end, no frame tells the two apart.
  if (ending.empty() || path.survivors.empty() || path.survivors.size() < 4 * path.lives.size()) return std::nullopt;
  const auto ours = path.callers();
  size_t shared = 0;
  for (const StartPath* other : ending)
    shared = std::max(shared, static_cast<size_t>(std::ranges::mismatch(ours, other->callers()).in1 - ours.begin()));
  const auto fork = site_in(*path.stack, activities, path.depth + shared);
  return fork && !activities.of(*path.stack->frames[*fork]).is_jdk() ? fork : std::nullopt;
}

void add_start_sites(const std::vector<StartPath*>& paths, double end, Activities& activities,
                     std::vector<StartSite>& sites) {
  const double born_before = end - usual_life_seconds(paths);
  constexpr size_t most_compared = 32;
  std::vector<const StartPath*> ending;
  for (StartPath* path : paths) {
    std::ranges::copy_if(path->alive, std::back_inserter(path->survivors),
                         [&](const ThreadEvent* start) { return start->time <= born_before; });
    if (path->lives.size() >= 3 && 10 * path->survivors.size() < path->lives.size()) ending.push_back(path);
  }
  std::ranges::stable_sort(ending, std::greater(), [](const StartPath* path) { return path->lives.size(); });
  ending.resize(std::min(ending.size(), most_compared));
  Groups<const Frame*, std::pair<StartSite, size_t>> by_fork;
  for (const StartPath* path : paths) {
    const auto fork = fork_from(ending, *path, activities);
    auto& [site, commonest] = by_fork[frame_at(*path->stack, fork)];
    if (site.stack == nullptr || path->survivors.size() > commonest) {
      site.stack = path->stack;
      site.depth = path->depth;
      site.fork = fork ? fork_from(std::span(ending).first(1), *path, activities) : fork;
      site.last_fork = fork;
      site.latest = path->latest;
      commonest = path->survivors.size();
    }
    site.started += path->lives.size() + path->alive.size();
    site.ended += path->lives.size();
    std::ranges::copy(path->survivors, std::back_inserter(site.survivors));
  }
  for (auto& entry : by_fork)
    std::ranges::stable_sort(sites.emplace_back(std::move(entry.second.first)).survivors, {}, &ThreadEvent::time);
}

// Threads that live for minutes look like a leak in a shorter recording, but their elders end as fast as they start.
void count_ended_elders(const RecordingFacts& recording, const HashMap<uint32_t, const ThreadEvent*>& ends,
                        const std::vector<const ThreadEvent*>& starts, std::vector<StartSite>& sites) {
  std::map<std::string, double> longest_lives;
  HashSet<uint32_t> started;
  for (const ThreadEvent* start : starts) {
    started.insert(start->thread.id);
    const auto* end = find_in(ends, start->thread.id);
    if (end == nullptr) continue;
    double& longest = longest_lives[shape_of(start->thread.name.view()).family];
    longest = std::max(longest, (*end)->time - start->time);
  }
  std::map<std::string, size_t> elders;
  for (const auto& [id, end] : ends) {
    if (started.contains(id)) continue;
    const std::string family = shape_of(end->thread.name.view()).family;
    elders[family] += end->time - recording.unbroken_since > longest_lives[family] ? 1 : 0;
  }
  for (StartSite& site : sites) site.elders_ended = elders[shape_of(site.latest->thread.name.view()).family];
}

}  // namespace

std::vector<StartSite> start_sites_of(const RecordingFacts& recording, Activities& activities) {
  if (recording.is_off(EventKind::thread_end)) return {};
  // A thread may have ended unseen while a part is missing.
  const auto counts = [&](const ThreadEvent& event) {
    return event.thread.id != 0 && event.time >= recording.unbroken_since;
  };
  HashMap<uint32_t, const ThreadEvent*> ends;
  for (const ThreadEvent* end : recording.rows(&RecordingPart::thread_ends, counts)) ends.emplace(end->thread.id, end);
  const auto starts = recording.rows(&RecordingPart::thread_starts, counts);
  Groups<const Stack*, StartPath> paths;
  for (const ThreadEvent* start : starts) {
    if (start->stack->frames.empty()) continue;
    StartPath& path = paths[start->stack];
    path.latest = start;
    const auto* end = find_in(ends, start->thread.id);
    end != nullptr ? path.lives.push_back((*end)->time - start->time) : path.alive.push_back(start);
  }
  Groups<const Frame*, std::vector<StartPath*>> by_frame;
  for (auto& [stack, path] : paths) {
    path.stack = stack;
    path.depth = site_in(*stack, activities).value_or(0);
    by_frame[stack->frames[path.depth]].push_back(&path);
  }
  std::vector<StartSite> sites;
  for (const auto& entry : by_frame) add_start_sites(entry.second, recording.to, activities, sites);
  count_ended_elders(recording, ends, starts, sites);
  std::ranges::stable_sort(sites, std::greater(),
                           [](const StartSite& site) { return std::pair(site.survivors.size(), site.started); });
  return sites;
}

}  // namespace culprit
