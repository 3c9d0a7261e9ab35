#include "view/peers.h"

#include <fmt/core.h>

#include <array>

#include "analysis/facts.h"
#include "analysis/gc_figures.h"
#include "base/wording.h"
#include "view/thread_selection.h"

namespace culprit {
namespace {

// With fewer instances nothing is usual.
constexpr size_t fewest_peers = 5;
// A figure is odd at this many times what nine in ten stay within. Uneven load alone makes for twice.
constexpr double odd_factor = 3;

struct TraitInput {
  const Facts& facts;
  const GcTimeline& log;
  Sightings threads;
  GcFigures gc;

  // Over less than a minute, rates are those of the start.
  [[nodiscard]] Cell per_second(std::optional<double> total) const {
    const double span = log.span_seconds().value_or(0);
    return total && span >= seconds_per_minute ? Cell(*total / span) : Cell();
  }
  [[nodiscard]] Cell count_of(const Sightings& some) const {
    return facts.process().dumps.empty() || threads.empty() ? Cell() : count_cell(some.size());
  }
};

struct Trait {
  std::string_view key;
  std::string_view phrase;
  Unit unit;
  double least_gap;  // that is worth a line; 0 for a setting, which is either the same or not
  Cell (*value_of)(const TraitInput&);
  bool can_be_too_low = false;
};

constexpr double trait_mebibyte = 1 << 20;
constexpr auto peer_traits = std::to_array<Trait>({
    {"threads", "{} {}s", Unit::count, 50, [](const TraitInput& in) { return in.count_of(in.threads); }},
    {"busy_threads", "{} busy {}s", Unit::count, 25,
     [](const TraitInput& in) {
       return in.count_of(those(in.threads, [](const Sighting& thread) { return !thread.activity->is_at_rest(); }));
     }},
    {"live_bytes", "{} of live heap", Unit::bytes, 128 * trait_mebibyte,
     [](const TraitInput& in) { return in.facts.memory().heap ? Cell(in.facts.memory().heap->bytes) : Cell(); }},
    {"paused_share", "{} of the time in pauses", Unit::share, 0.03,
     [](const TraitInput& in) { return in.per_second(in.gc.pause_seconds); }},
    {"longest_pause_seconds", "a pause of {}", Unit::seconds, 0.5,
     [](const TraitInput& in) { return optional_cell(in.gc.longest_pause_seconds); }},
    // An instance that gets no requests shows only here.
    {"allocated_bytes_per_second", "allocation of {}", Unit::bytes_per_second, 20 * trait_mebibyte,
     [](const TraitInput& in) { return in.per_second(in.gc.allocated_bytes); }, true},
    {"runtime", "the runtime {}", Unit::name, 0,
     [](const TraitInput& in) { return symbol_cell(in.facts.process().runtime.version); }},
    {"collector", "the collector {}", Unit::words, 0,
     [](const TraitInput& in) {
       return in.log.collector != Collector::unknown ? Cell(std::string(name_of(in.log.collector))) : Cell();
     }},
    // In words, since limits that follow the host's memory differ by a few pages.
    {"max_heap", "a maximum heap of {}", Unit::words, 0,
     [](const TraitInput& in) {
       const auto bytes = in.log.flag("MaxHeapSize");
       return bytes ? Cell(format_bytes(*bytes)) : Cell();
     }},
});

std::string trait_value_text(const Trait& trait, const Cell& value) {
  return trait.unit == Unit::name ? code(format_cell(value, trait.unit)) : format_cell(value, trait.unit);
}

std::string trait_phrase(const Trait& trait, const Cell& value, const Vitals& of) {
  return fmt::format(fmt::runtime(trait.phrase), trait_value_text(trait, value), of.is_go ? "goroutine" : "thread");
}

Difference difference_in(const Trait& trait, std::vector<size_t> processes, const Cell& value, const Cell& usual,
                         size_t instances, const Vitals& of) {
  const size_t peers = instances - processes.size();
  return {std::move(processes),
          trait.key,
          value,
          usual,
          peers,
          fmt::format("{}, against {} among {}", trait_phrase(trait, value, of), trait_value_text(trait, usual),
                      counted(peers, "peer"))};
}

// The family that makes up most of an excess of threads, if one does.
std::string family_behind(const Vitals& odd, const Vitals& usual, double excess) {
  for (const auto& [name, size] : odd.families) {
    const size_t* expected = find_in(usual.families, name);
    if (static_cast<double>(size) - static_cast<double>(expected != nullptr ? *expected : 0) > excess / 2)
      return fmt::format("; {} are {}", format_count(size), code(name));
  }
  return {};
}

bool run_same_program(const Vitals& one, const Vitals& other) {
  const auto shared = static_cast<size_t>(
      std::ranges::count_if(one.families, [&](const auto& family) { return other.families.contains(family.first); }));
  const size_t all = one.families.size() + other.families.size() - shared;
  // Any two servers on one framework share some. An instance may well have a family more than its peers.
  const bool has_only_more = shared == std::min(one.families.size(), other.families.size());
  return one.is_go == other.is_go && (3 * shared >= 2 * all || (has_only_more && 2 * shared >= all));
}

size_t a_few_of(size_t count) { return std::max<size_t>(1, count / 10); }

}  // namespace

Vitals vitals_of(const Facts& facts) {
  const GcTimeline& log = facts.memory().timeline;
  const TraitInput input{facts, log, threads_at(facts, std::nullopt), figures_of(log)};
  Vitals vitals{.is_go = facts.process().runtime.is_go, .last_seen = log.wall_time(log.to_seconds)};
  if (!vitals.last_seen && facts.primary() != nullptr) vitals.last_seen = facts.primary()->last().time;
  for (const Trait& trait : peer_traits) vitals.traits.push_back(trait.value_of(input));
  const Sightings own =
      those(input.threads, [](const Sighting& thread) { return thread.activity->caller || thread.has(Mark::worker); });
  constexpr size_t most_families = 64;
  for (const Sightings& family : group_by(own, [](const Sighting& thread) { return thread.family; })) {
    if (vitals.families.size() < most_families) vitals.families[family.front()->family.str()] = family.size();
  }
  return vitals;
}

Peers::Peers(std::vector<Vitals> vitals) : vitals_(std::move(vitals)) {
  for (const Vitals& instance : vitals_) {
    const auto is_of_it = [&](const auto& program) { return run_same_program(instance, vitals_[program.front()]); };
    const auto program = static_cast<size_t>(std::ranges::find_if(programs_, is_of_it) - programs_.begin());
    (program < programs_.size() ? programs_[program] : programs_.emplace_back()).push_back(program_of_.size());
    program_of_.push_back(program);
  }
}

std::vector<size_t> Peers::having(size_t trait, std::vector<size_t> processes) const {
  std::erase_if(processes, [&](size_t process) { return vitals_[process].traits[trait] == Cell(); });
  return processes;
}

void Peers::add_odd_figures(size_t trait, std::vector<size_t> processes, std::vector<Difference>& found) const {
  if (processes.size() < fewest_peers) return;
  const Trait& kind = peer_traits.at(trait);
  const auto figure_of = [&](size_t process) {
    const Cell& cell = vitals_[process].traits[trait];
    return kind.unit == Unit::count ? static_cast<double>(std::get<int64_t>(cell)) : std::get<double>(cell);
  };
  std::ranges::stable_sort(processes, std::greater(), figure_of);
  const size_t few = a_few_of(processes.size());
  const double high = figure_of(processes[few]);
  const double low = figure_of(processes[processes.size() - 1 - few]);
  const size_t median = processes[processes.size() / 2];
  for (const size_t process : processes) {
    const double figure = figure_of(process);
    const bool is_high = figure >= odd_factor * high && figure - high >= kind.least_gap;
    const bool is_low =
        kind.can_be_too_low && figure * odd_factor * odd_factor <= low && low - figure >= kind.least_gap;
    if (!is_high && !is_low) continue;
    found.push_back(difference_in(kind, {process}, vitals_[process].traits[trait], vitals_[median].traits[trait],
                                  processes.size(), vitals_[process]));
    if (kind.key == "threads")
      found.back().text += family_behind(vitals_[process], vitals_[median], figure - figure_of(median));
  }
}

void Peers::add_odd_settings(size_t trait, const std::vector<size_t>& processes, std::vector<Difference>& found) const {
  if (processes.size() < fewest_peers) return;
  Groups<std::string, std::vector<size_t>> by_value;
  for (const size_t process : processes)
    by_value[std::get<std::string>(vitals_[process].traits[trait])].push_back(process);
  const auto usual = std::ranges::max_element(by_value, {}, [](const auto& entry) { return entry.second.size(); });
  if (processes.size() - usual->second.size() > a_few_of(processes.size())) return;
  for (const auto& [value, odd] : by_value) {
    if (value != usual->first)
      found.push_back(
          difference_in(peer_traits.at(trait), odd, value, usual->first, processes.size(), vitals_[odd.front()]));
  }
}

std::vector<Difference> Peers::differences(const std::vector<bool>& is_sick) const {
  std::vector<Difference> found;
  for (const std::vector<size_t>& program : programs_) {
    std::vector<size_t> well = program;
    std::erase_if(well, [&](size_t process) { return is_sick[process]; });
    for (size_t trait = 0; trait < peer_traits.size(); ++trait) {
      peer_traits.at(trait).least_gap > 0 ? add_odd_figures(trait, having(trait, well), found)
                                          : add_odd_settings(trait, having(trait, program), found);
    }
  }
  return found;
}

std::vector<std::string> Peers::what_sets_apart(const std::vector<size_t>& processes) const {
  std::vector<std::string> sentences;
  constexpr size_t fewest_sharing = 3;
  if (processes.size() < fewest_sharing) return sentences;
  const Vitals& first = vitals_[processes.front()];
  const HashSet<size_t> members(processes.begin(), processes.end());
  for (size_t trait = 0; trait < peer_traits.size(); ++trait) {
    const auto shares_it = [&](size_t process) { return vitals_[process].traits[trait] == first.traits[trait]; };
    if (peer_traits.at(trait).least_gap > 0 || first.traits[trait] == Cell() ||
        !std::ranges::all_of(processes, shares_it))
      continue;
    std::vector<size_t> others = having(trait, programs_[program_of_[processes.front()]]);
    std::erase_if(others, [&](size_t process) { return members.contains(process); });
    const auto sharing = static_cast<size_t>(std::ranges::count_if(others, shares_it));
    if (others.size() >= fewest_sharing && 10 * sharing <= others.size())
      sentences.push_back(fmt::format("all of these instances have {}, but {} of their {}",
                                      trait_phrase(peer_traits.at(trait), first.traits[trait], first),
                                      sharing == 0 ? "none" : "only " + format_count(sharing),
                                      counted(others.size(), "peer")));
  }
  return sentences;
}

}  // namespace culprit
