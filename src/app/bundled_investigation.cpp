#include "app/bundled_investigation.h"

#include <map>
#include <numeric>

#include "analysis/process_marks.h"
#include "analysis/processes.h"
#include "base/parallel.h"
#include "base/scan.h"
#include "input/bundles.h"

namespace culprit {
namespace {

// The tables and the page of a process are a hundred times as large as its findings.
constexpr size_t most_detailed_bundles = 20;

// What stays of a bundle when its evidence has been let go.
struct Digest {
  std::vector<ProcessOutcome> outcomes;
  std::vector<EvidenceEntry> evidence;
  std::vector<ProcessMark> marks;
  std::optional<GoStretch> go_stretch;
  std::shared_ptr<Dictionary> dictionary;
};

// Findings need nothing of the dictionary but the paths that they cite.
std::shared_ptr<Dictionary> move_paths_to_new_dictionary(std::vector<ProcessOutcome>& outcomes) {
  auto dictionary = std::make_shared<Dictionary>();
  const auto keep = [&](Symbol& symbol) { symbol = dictionary->symbols.intern(symbol.view()); };
  for (ProcessOutcome& outcome : outcomes) {
    for (Symbol* symbol : {&outcome.origin.path, &outcome.origin.folder, &outcome.origin.writer}) keep(*symbol);
    for (Finding& finding : outcome.diagnosis.findings) {
      for (Citation& citation : finding.citations) keep(citation.quote.path);
    }
  }
  return dictionary;
}

EvidenceEntry unreadable_bundle(const InputBundle& bundle, std::string problem) {
  return {.path = bundle.name.empty() ? bundle.files.front().path : bundle.name,
          .status = EvidenceStatus::unreadable,
          .problems = {std::move(problem)}};
}

Digest digest_of(const InputBundle& bundle, const ReadSettings& settings, const Details& details, Progress& progress) {
  Incident incident = load_files(bundle.files, settings, progress);
  const std::vector<Process> processes = separate_processes(incident);
  Digest digest{.outcomes = diagnose_each(processes, incident, {settings.jobs, details})};
  digest.evidence = list_evidence(incident, digest.outcomes);
  const auto is_ignored = [](const EvidenceEntry& entry) { return entry.status == EvidenceStatus::ignored; };
  if (!bundle.name.empty() && std::ranges::all_of(digest.evidence, is_ignored))
    digest.evidence.push_back(unreadable_bundle(bundle, "holds no evidence"));
  for (const Process& process : processes) {
    std::ranges::move(marks_of(process), std::back_inserter(digest.marks));
    if (!digest.go_stretch) digest.go_stretch = go_stretch_of(process);
  }
  for (ProcessOutcome& outcome : digest.outcomes) {
    outcome.deadlocked.clear();
    for (Finding& finding : outcome.diagnosis.findings) {
      finding.explains = std::vector<ThreadKey>();
      finding.depends_on = std::vector<ThreadKey>();
    }
  }
  digest.dictionary = details.empty() ? move_paths_to_new_dictionary(digest.outcomes) : std::move(incident.dictionary);
  return digest;
}

// Instances of a Go program can be alike down to the addresses of their objects, and each may be pid 1. Where the
// bundles with such a mark cannot be of a few runs, each gets a mark of its own.
void tell_go_instances_apart(std::vector<Digest>& digests) {
  std::map<ProcessMark, std::vector<GoStretch>> stretches;
  for (const Digest& digest : digests) {
    for (const ProcessMark& mark : digest.marks) {
      if (digest.go_stretch && (mark.first == MarkKind::go_pid || mark.first == MarkKind::go_unnamed))
        stretches[mark].push_back(*digest.go_stretch);
    }
  }
  std::erase_if(stretches, [](const auto& entry) { return !are_of_many_runs(entry.second, fewest_bundles); });
  for (size_t bundle = 0; bundle < digests.size(); ++bundle) {
    for (ProcessMark& mark : digests[bundle].marks) {
      if (stretches.contains(mark)) mark.second += " in " + std::to_string(bundle);
    }
  }
}

// Bundles that may hold evidence of one process, as a forest. The root of each tree is its first bundle.
class Ties {
 public:
  Ties(const Bundling& bundling, const std::vector<Digest>& digests) : parents_(digests.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    std::map<ProcessMark, size_t> first_bearers;
    for (size_t bundle = 0; bundle < digests.size(); ++bundle) {
      for (const ProcessMark& mark : digests[bundle].marks)
        tie(first_bearers.emplace(mark, bundle).first->second, bundle);
    }
    // A script may have made a folder for each moment of one process, and left its log beside them.
    for (const auto& [first, end] : bundling.split_folders) {
      if (holds_many_processes(digests, first, end)) continue;
      for (size_t bundle = first; bundle < end; ++bundle) tie(first, bundle);
    }
  }

  size_t root_of(size_t bundle) {
    while (parents_[bundle] != bundle) bundle = parents_[bundle] = parents_[parents_[bundle]];
    return bundle;
  }

 private:
  void tie(size_t one, size_t other) {
    const size_t one_root = root_of(one);
    const size_t other_root = root_of(other);
    parents_[std::max(one_root, other_root)] = std::min(one_root, other_root);
  }

  bool holds_many_processes(const std::vector<Digest>& digests, size_t first, size_t end) {
    std::map<MarkKind, HashSet<size_t>> roots;
    for (size_t bundle = first; bundle < end; ++bundle) {
      for (const ProcessMark& mark : digests[bundle].marks) roots[mark.first].insert(root_of(bundle));
    }
    return std::ranges::any_of(roots, [](const auto& entry) { return entry.second.size() >= fewest_bundles; });
  }

  std::vector<size_t> parents_;
};

class BundleReader {
 public:
  BundleReader(Bundling bundling, ReadSettings settings, Progress& progress)
      : bundling_(std::move(bundling)),
        digests_(bundling_.bundles.size()),
        settings_(std::move(settings)),
        progress_(progress) {}

  void read(const std::vector<size_t>& chosen, const Details& details) {
    ReadSettings settings = settings_;
    if (chosen.size() > 1) settings.jobs = 1;
    parallel_for(chosen.size(), settings_.jobs, [&](size_t index) {
      const InputBundle& bundle = bundling_.bundles[chosen[index]];
      Digest& digest = digests_[chosen[index]];
      try {
        digest = digest_of(bundle, settings, details, progress_);
      } catch (const std::bad_alloc&) {
        digest = {.evidence = {unreadable_bundle(bundle, "needs more memory than there is")}};
      } catch (const std::exception& error) {
        digest = {.evidence = {unreadable_bundle(bundle, std::string("its analysis failed: ") + error.what())}};
      }
    });
  }

  // Moves the files of tied bundles into the first of them, and returns those that have gained files.
  std::vector<size_t> join_tied() {
    tell_go_instances_apart(digests_);
    Ties ties(bundling_, digests_);
    Groups<size_t, bool> roots;
    for (size_t bundle = 0; bundle < digests_.size(); ++bundle) {
      const size_t root = ties.root_of(bundle);
      if (root == bundle) continue;
      std::ranges::move(std::exchange(bundling_.bundles[bundle].files, {}),
                        std::back_inserter(bundling_.bundles[root].files));
      digests_[bundle] = {};
      roots[root] = true;
    }
    std::vector<size_t> grown;
    for (const auto& entry : roots) {
      std::ranges::stable_sort(bundling_.bundles[entry.first].files, naturally_less, &InputFile::path);
      grown.push_back(entry.first);
    }
    return grown;
  }

  [[nodiscard]] std::vector<size_t> bundles() const {
    std::vector<size_t> positions;
    for (size_t bundle = 0; bundle < digests_.size(); ++bundle) {
      if (!bundling_.bundles[bundle].files.empty()) positions.push_back(bundle);
    }
    return positions;
  }

  [[nodiscard]] Report report() const {
    std::vector<ProcessOutcome> outcomes;
    std::vector<EvidenceEntry> evidence;
    for (const Digest& digest : digests_) {
      outcomes.insert(outcomes.end(), digest.outcomes.begin(), digest.outcomes.end());
      evidence.insert(evidence.end(), digest.evidence.begin(), digest.evidence.end());
    }
    std::ranges::stable_sort(outcomes, naturally_less,
                             [](const ProcessOutcome& one) { return one.origin.path.view(); });
    std::ranges::stable_sort(evidence, naturally_less, &EvidenceEntry::path);
    Report made = build_report(std::move(evidence), std::move(outcomes));
    for (const Digest& digest : digests_) made.dictionaries.push_back(digest.dictionary);
    return made;
  }

  // Those that the verdict quotes, those that differ, and then any, to compare them with.
  [[nodiscard]] std::vector<size_t> worth_details() const {
    const Report draft = report();
    std::vector<size_t> processes;
    for (const Chain& chain : draft.verdict()) {
      if (is_alarm(chain)) std::ranges::transform(chain, std::back_inserter(processes), &ReportedFinding::process);
    }
    for (const Difference& difference : draft.differences()) processes.push_back(difference.processes.front());
    for (size_t process = 0; process < draft.processes.size(); ++process) processes.push_back(process);
    TextMap<size_t> bundle_of;
    for (size_t bundle = 0; bundle < digests_.size(); ++bundle) {
      for (const ProcessOutcome& outcome : digests_[bundle].outcomes) bundle_of[outcome.origin.path.view()] = bundle;
    }
    std::vector<size_t> chosen;
    for (const size_t process : processes) {
      const size_t bundle = bundle_of[draft.processes[process].path];
      if (chosen.size() < most_detailed_bundles && std::ranges::count(chosen, bundle) == 0) chosen.push_back(bundle);
    }
    return chosen;
  }

 private:
  Bundling bundling_;
  std::vector<Digest> digests_;
  ReadSettings settings_;
  Progress& progress_;
};

}  // namespace

std::optional<Report> investigate_bundles(const std::vector<std::string>& paths, const ReadSettings& settings,
                                          const Request& request, Progress& progress) {
  BundleReader reader(list_bundles(paths), settings, progress);
  const std::vector<size_t> all = reader.bundles();
  if (all.size() < fewest_bundles) return std::nullopt;
  const bool are_all_detailed = all.size() <= most_detailed_bundles;
  const Details first_details = are_all_detailed ? request.details : Details{};
  reader.read(all, first_details);
  const std::vector<size_t> grown = reader.join_tied();
  if (reader.bundles().size() == 1) return std::nullopt;
  reader.read(grown, first_details);
  if (!are_all_detailed && !request.details.empty()) reader.read(reader.worth_details(), request.details);
  return reader.report();
}

}  // namespace culprit
