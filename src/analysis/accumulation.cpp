#include "analysis/accumulation.h"

#include "base/scan.h"

namespace culprit {
namespace {

// A thread's place in the order of creation: its birth, or else its id.
struct BirthScale {
  bool uses_ids = false;

  [[nodiscard]] std::optional<double> of(const Sighting& thread) const {
    if (!uses_ids) return thread.birth_seconds;
    return thread.thread->id ? std::optional(static_cast<double>(*thread.thread->id)) : std::nullopt;
  }
  [[nodiscard]] double first_of(const Sightings& threads, double otherwise) const {
    double first = otherwise;
    for (const Sighting* thread : threads) first = std::min(first, of(*thread).value_or(otherwise));
    return first;
  }
};

struct Owner {
  Sightings threads;
  double birth = 0;
};

// A legitimate pool can share its name and stack with leaked ones. It is much larger than they are, or belongs to the
// burst at start-up, or is older than a long pause before the leak began.
void drop_bystanders(std::vector<Owner>& owners, double now) {
  std::ranges::stable_sort(owners, {}, [](const Owner& owner) { return owner.threads.size(); });
  const size_t usual_size = owners[owners.size() * 3 / 4].threads.size();
  std::erase_if(owners, [&](const Owner& owner) { return owner.threads.size() > 2 * usual_size; });
  std::ranges::stable_sort(owners, {}, &Owner::birth);

  constexpr double burst_share = 0.05;
  const double burst_end = owners.front().birth + burst_share * (now - owners.front().birth);
  auto first = std::ranges::upper_bound(owners, burst_end, {}, &Owner::birth);
  const auto in_burst = static_cast<double>(first - owners.begin());
  const auto later = static_cast<double>(owners.end() - first);
  if (later == 0 || in_burst < 3 || in_burst < 4 * burst_share * later) first = owners.begin();
  constexpr std::ptrdiff_t fewest_left = 8;
  for (auto next = first + 1; owners.end() - next >= fewest_left; ++next) {
    if (next->birth - std::prev(next)->birth > now - next->birth) first = next;
  }
  owners.erase(owners.begin(), first);
}

// A single pool that grows is doing its job, unless it is unbounded and its tasks never end.
bool grows_on_demand(const Sighting& member) {
  return !member.has(Mark::worker) || member.activity->is_at_rest() || member.has(Mark::bounded_pool | Mark::request);
}

// The first number in which the names differ.
std::optional<uint64_t> serial_number(std::string_view name, std::string_view pattern) {
  const size_t start = pattern.find('*');
  return start < name.size() ? leading_integer(name.substr(start)) : std::nullopt;
}

bool has_lost_no_number(const Sightings& threads) {
  const std::string pattern = name_pattern(threads);
  HashSet<uint64_t> numbers;
  uint64_t highest = 0;
  for (const Sighting* thread : threads) {
    const auto number = serial_number(thread->name(), pattern);
    if (!number) return false;
    numbers.insert(*number);
    highest = std::max(highest, *number);
  }
  return highest <= numbers.size() + numbers.size() / 10 + 2;
}

void count_changes(const Cohort& cohort, const std::vector<Owner>& owners, const Series& series, Accumulation& result) {
  result.sizes.resize(series.snapshots.size());
  for (const Owner& owner : owners) {
    size_t first_seen = series.last().position;
    for (const Sighting* thread : owner.threads) {
      for (const Sighting* seen = thread; seen != nullptr; seen = seen->previous) {
        ++result.sizes[seen->snapshot->position];
        first_seen = std::min(first_seen, seen->snapshot->position);
      }
    }
    result.new_owners += first_seen > 0 ? 1 : 0;
  }
  const auto age = [](const Sighting& thread) {
    return thread.snapshot->uptime_seconds.value_or(0) - thread.birth_seconds.value_or(0);
  };
  const bool has_ages = result.births && !result.births_are_ids;
  for (const Sighting* thread : cohort.ended) {
    for (const Sighting* seen = thread; seen != nullptr; seen = seen->previous)
      ++result.sizes[seen->snapshot->position];
    const bool was_brief = has_ages && thread->birth_seconds && thread->previous == nullptr &&
                           10 * age(*thread) < result.now - result.births->first_seconds;
    result.ended += was_brief ? 0 : 1;
  }
  for (size_t position = 1; position < result.sizes.size(); ++position) {
    result.intervals_grown += result.sizes[position] > result.sizes[position - 1] ? 1 : 0;
  }
  const auto& from = series.snapshots.front().seconds;
  if (const auto& to = series.last().seconds; from && to && *to > *from) result.seconds_observed = *to - *from;
}

}  // namespace

bool Accumulation::is_steady() const {
  constexpr size_t fewest_waves = 8;
  return births && births->waves >= fewest_waves && births->are_spread_up_to(now);
}

std::optional<Accumulation> accumulation_of(const Cohort& cohort, const Series& series, size_t fewest) {
  if (cohort.alive.size() < fewest) return std::nullopt;
  Accumulation result;
  std::vector<Sightings> groups = owners_of(cohort.alive);
  result.is_one_pool = groups.size() < fewest;
  if (result.is_one_pool && grows_on_demand(*groups.front().front())) return std::nullopt;
  if (result.is_one_pool) groups = group_by(groups.front(), [](const Sighting& thread) { return &thread; });

  const auto has_birth = [](const Sighting* thread) { return thread->birth_seconds.has_value(); };
  const BirthScale scale{.uses_ids = 2 * std::ranges::count_if(cohort.alive, has_birth) < std::ssize(cohort.alive)};
  result.births_are_ids = scale.uses_ids;
  result.now = scale.uses_ids ? static_cast<double>(series.last().newest_id) : series.last().uptime_seconds.value_or(0);

  std::vector<Owner> owners;
  for (Sightings& threads : groups) {
    const double birth = scale.first_of(threads, result.now);
    owners.push_back({std::move(threads), birth});
  }
  drop_bystanders(owners, result.now);
  std::vector<double> births;
  for (const Owner& owner : owners) {
    births.push_back(owner.birth);
    result.threads.insert(result.threads.end(), owner.threads.begin(), owner.threads.end());
  }
  result.owners = owners.size();
  if (scale.of(*result.threads.front())) result.births = births_of(std::move(births));
  result.has_lost_no_number = has_lost_no_number(result.threads);
  count_changes(cohort, owners, series, result);
  return result;
}

}  // namespace culprit
