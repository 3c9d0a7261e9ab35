#include "diagnosis/chains.h"

#include <algorithm>
#include <numeric>

namespace culprit {
namespace {

constexpr size_t longest_chain = 5;

size_t root_position(const Findings& findings, size_t position) {
  while (const auto cause = findings[position].caused_by) position = *cause;
  return position;
}

// The finding that accounts for most of the threads that this one depends on, if that is at least half of them.
std::optional<size_t> best_cause(const Findings& findings, size_t effect,
                                 const HashMap<ThreadKey, std::vector<size_t>>& explainers) {
  Groups<size_t, size_t> overlaps;
  for (const ThreadKey thread : findings[effect].depends_on) {
    const auto* causes = find_in(explainers, thread);
    if (causes == nullptr) continue;
    for (const size_t cause : *causes) overlaps[cause] += root_position(findings, cause) != effect ? 1 : 0;
  }
  const auto best = std::ranges::max_element(
      overlaps, {}, [&](const auto& entry) { return std::pair(entry.second, findings[entry.first].judgement); });
  if (best == overlaps.end() || best->second == 0 || 2 * best->second < findings[effect].depends_on.size())
    return std::nullopt;
  return best->first;
}

std::optional<size_t> cause_of_condition(const Findings& findings, size_t effect) {
  for (const Condition condition : findings[effect].follows) {
    for (size_t cause = 0; cause < findings.size(); ++cause) {
      if (findings[cause].brings == condition && findings[cause].is_alarm() && root_position(findings, cause) != effect)
        return cause;
    }
  }
  return std::nullopt;
}

void settle_advice(Finding& finding) {
  if (!finding.caused_by && finding.root_culprit) finding.blame(finding.root_culprit->kind, finding.root_culprit->name);
  if (!finding.caused_by || finding.remedy_as_effect.empty()) return;
  finding.remedy = finding.remedy_as_effect;
  finding.gaps.clear();
}

void link_findings(Findings& findings) {
  HashMap<ThreadKey, std::vector<size_t>> explainers;
  for (size_t position = 0; position < findings.size(); ++position) {
    for (const ThreadKey thread : findings[position].explains) explainers[thread].push_back(position);
  }
  std::vector<size_t> chain_sizes(findings.size(), 1);
  for (size_t effect = 0; effect < findings.size(); ++effect) {
    if (!findings[effect].is_alarm()) continue;
    auto cause = best_cause(findings, effect, explainers);
    if (!cause) cause = cause_of_condition(findings, effect);
    if (!cause || chain_sizes[root_position(findings, *cause)] + chain_sizes[effect] > longest_chain) continue;
    if (findings[effect].is_gradual && !findings[*cause].is_alarm()) continue;
    chain_sizes[root_position(findings, *cause)] += chain_sizes[effect];
    findings[effect].caused_by = cause;
    // A cause is as severe as what follows from it.
    for (auto above = cause; above; above = findings[*above].caused_by) {
      Severity& severity = findings[*above].judgement.severity;
      severity = std::max(severity, findings[effect].judgement.severity);
    }
  }
}

struct ChainWeight {
  Severity severity = Severity::info;
  bool is_specific = false;
  Confidence confidence = Confidence::low;
  size_t threads = 0;  // that are held up

  auto operator<=>(const ChainWeight&) const = default;
};

}  // namespace

void link_and_rank(Findings& findings) {
  link_findings(findings);
  std::ranges::for_each(findings, settle_advice);
  std::vector<ChainWeight> weights(findings.size());
  std::vector<size_t> steps(findings.size());
  for (size_t position = 0; position < findings.size(); ++position) {
    const Finding& finding = findings[position];
    ChainWeight& weight = weights[root_position(findings, position)];
    const Judgement strongest = std::max(Judgement{weight.severity, weight.confidence}, finding.judgement);
    weight = {strongest.severity, weight.is_specific || !finding.is_background, strongest.confidence,
              weight.threads + finding.explains.size()};
    for (auto cause = finding.caused_by; cause; cause = findings[*cause].caused_by) ++steps[position];
  }
  std::vector<size_t> order(findings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t left, size_t right) {
    const size_t left_root = root_position(findings, left);
    const size_t right_root = root_position(findings, right);
    return std::tie(weights[right_root], left_root, steps[left]) <
           std::tie(weights[left_root], right_root, steps[right]);
  });
  std::vector<size_t> new_positions(findings.size());
  Findings ranked;
  for (const size_t position : order) {
    new_positions[position] = ranked.size();
    Finding& finding = ranked.emplace_back(std::move(findings[position]));
    if (finding.caused_by) finding.caused_by = new_positions[*finding.caused_by];
  }
  findings = std::move(ranked);
}

}  // namespace culprit
