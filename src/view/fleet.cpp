#include "view/fleet.h"

#include "analysis/thread_names.h"

namespace culprit {
namespace {

// The first chain is the gravest, and stands for all. Effects that only the others have are added to it.
void merge_chain(const Chain& chain, Chain& merged) {
  constexpr size_t longest_merged_chain = 8;
  const bool is_first = merged.empty();
  HashMap<std::string, std::string> merged_ids;
  for (const ReportedFinding& link : chain) {
    auto same = std::ranges::find_if(
        merged, [&](const ReportedFinding& known) { return known.finding.fingerprint == link.finding.fingerprint; });
    if (same == merged.end() || is_first) {
      if (merged.size() == longest_merged_chain) return;
      same = merged.insert(merged.end(), link);
      if (link.caused_by) same->caused_by = merged_ids[*link.caused_by];
    }
    merged_ids[link.id] = same->id;
    same->instances.push_back(link.process);
    same->finding.since = earlier_of(same->finding.since, link.finding.since);
  }
}

std::vector<Chain> merge_causes(const std::vector<Chain>& chains, const Peers& peers) {
  // Two chains of one process stay two, however alike they are.
  HashMap<std::tuple<std::string, bool, size_t>, size_t> seen_in_process;
  Groups<std::tuple<std::string, bool, size_t>, Chain> by_cause;
  for (const Chain& chain : chains) {
    const std::string& fingerprint = chain.front().finding.fingerprint;
    const size_t repeat = seen_in_process[{fingerprint, is_alarm(chain), chain.front().process}]++;
    merge_chain(chain, by_cause[{fingerprint, is_alarm(chain), repeat}]);
  }
  std::vector<Chain> causes;
  for (auto& entry : by_cause) {
    Chain& cause = causes.emplace_back(std::move(entry.second));
    for (ReportedFinding& link : cause) {
      std::ranges::sort(link.instances);
      link.instances.erase(std::unique(link.instances.begin(), link.instances.end()), link.instances.end());
    }
    std::ranges::move(peers.what_sets_apart(cause.front().instances), std::back_inserter(cause.front().finding.notes));
  }
  return causes;
}

// Each question once, about the sickest instance that raises it.
std::vector<ReportedGap> merge_gaps(const Report& report) {
  std::vector<size_t> ranks(report.processes.size(), SIZE_MAX);
  for (size_t rank = report.chains.size(); rank-- > 0;) ranks[report.chains[rank].front().process] = rank;
  std::vector<ReportedGap> ranked = report.gaps;
  std::ranges::stable_sort(ranked, {}, [&](const ReportedGap& gap) { return ranks[gap.process]; });
  HashSet<std::string> asked;
  std::erase_if(ranked,
                [&](const ReportedGap& gap) { return !asked.insert(shape_of(gap.gap.question).family).second; });
  return ranked;
}

// The shortest start of its path that no other instance shares, which is mostly its bundle.
std::vector<std::string> instance_names(const Report& report) {
  const auto starts_of = [&](const ProcessReport& process) {
    const std::string_view path = report.short_path(process.path);
    std::vector<std::string_view> starts;
    for (size_t slash = path.find('/', 1); slash != std::string_view::npos; slash = path.find('/', slash + 1))
      starts.push_back(path.substr(0, path[slash - 1] == '!' ? slash - 1 : slash));
    starts.push_back(path);
    return starts;
  };
  TextMap<size_t> sharers;
  for (const ProcessReport& process : report.processes) {
    for (const std::string_view start : starts_of(process)) ++sharers[start];
  }
  std::vector<std::string> names;
  for (const ProcessReport& process : report.processes) {
    const std::vector<std::string_view> starts = starts_of(process);
    const auto own = std::ranges::find_if(starts, [&](std::string_view start) { return sharers[start] == 1; });
    names.push_back(own != starts.end() ? std::string(*own) : process.id + ", " + process.label);
  }
  return names;
}

}  // namespace

Fleet fleet_of(const Report& report, std::vector<Vitals> vitals) {
  Fleet fleet{.gaps = merge_gaps(report), .names = instance_names(report)};
  for (const Vitals& instance : vitals) {
    if (instance.last_seen && (!fleet.last_seen || instance.last_seen->seconds > fleet.last_seen->seconds))
      fleet.last_seen = instance.last_seen;
  }
  std::vector<bool> is_sick(report.processes.size());
  for (const Chain& chain : report.chains) {
    if (is_alarm(chain)) is_sick[chain.front().process] = true;
  }
  fleet.sick = static_cast<size_t>(std::ranges::count(is_sick, true));
  const Peers peers(std::move(vitals));
  fleet.causes = merge_causes(report.chains, peers);
  fleet.differences = peers.differences(is_sick);
  return fleet;
}

}  // namespace culprit
