#include "analysis/go/go_moments.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/scan.h"

namespace culprit {
namespace {

using GoDumps = std::vector<const ThreadDump*>;

// Forms that are taken one after the other lie closer than this.
constexpr double moment_seconds = 2;

bool has_leak_marks(const ThreadDump& dump) { return std::ranges::any_of(dump.goroutines, &Goroutine::is_leaked); }

double size_gap(const ThreadDump& one, const ThreadDump& other) {
  const auto ours = static_cast<double>(one.threads.size());
  const auto theirs = static_cast<double>(other.threads.size());
  // Fetching a dump adds goroutines of its own.
  constexpr double noise = 4;
  return std::max(0.0, std::abs(ours - theirs) - noise) / std::max(ours, theirs);
}

// `goroutines-20300101T100000Z.txt`, `2030-01-01_10-00-00/dump` or `dump-1893492000.pb.gz`.
std::optional<Timestamp> time_in_name(std::string_view path) {
  static const RE2 dated(R"(.*(20\d\d)-?(\d\d)-?(\d\d)[T_ -]?(\d\d)[-:.]?(\d\d)[-:.]?(\d\d)(Z?).*)");
  static const RE2 counted(R"((?:.*\D)?(1[4-9]\d{8})(?:\D.*)?)");
  std::array<std::string, 7> parts;
  const std::string name(path);
  if (RE2::FullMatch(name, dated, parts.data(), &parts[1], &parts[2], &parts[3], &parts[4], &parts[5], &parts[6]))
    return leading_timestamp(
        fmt::format("{}-{}-{}T{}:{}:{}{}", parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]));
  double seconds = 0;
  return RE2::FullMatch(name, counted, &seconds) ? std::optional(Timestamp{seconds, true}) : std::nullopt;
}

class MomentArranger {
 public:
  MomentArranger(Process& process, const HashMap<Symbol, std::vector<Timestamp>>& times_by_folder)
      : process_(process), times_by_folder_(times_by_folder) {}

  void arrange() {
    std::ranges::stable_sort(process_.dumps, {}, &ThreadDump::line);
    std::ranges::stable_sort(process_.dumps, naturally_less,
                             [](const ThreadDump* dump) { return dump->origin.path.view(); });
    Groups<Symbol, GoDumps> folders;
    GoDumps kept;
    for (const ThreadDump* dump : process_.dumps)
      (dump->ends_process || dump->traits != goroutine_traits ? kept : folders[dump->origin.folder]).push_back(dump);
    for (auto& [folder, dumps] : folders) {
      GoDumps best = best_forms(dumps);
      lend_times(best, folder, folders.size() > 1);
      kept.insert(kept.begin() + static_cast<std::ptrdiff_t>(placed_), best.begin(), best.end());
      placed_ += best.size();
    }
    lend_times_from_names(std::span(kept).first(placed_));
    // An original can have been set aside in its turn.
    for (auto& entry : process_.copies) {
      while (const auto* further = find_in(originals_, entry.second)) entry.second = *further;
    }
    order(kept);
    process_.dumps = std::move(kept);
    order_others();
  }

 private:
  void set_aside(const ThreadDump* copy, const ThreadDump* original) {
    originals_[copy] = original;
    process_.copies.emplace_back(copy, original);
    if (copy->time && !original->time) process_.lent_times.emplace(original, *copy->time);
  }

  GoDumps best_forms(const GoDumps& dumps) {
    std::map<std::tuple<bool, GoForm, bool>, GoDumps, std::greater<>> forms;
    for (const ThreadDump* dump : dumps) forms[{dump->is_whole, dump->go_form, has_leak_marks(*dump)}].push_back(dump);
    // Once the leak profile has been asked for, every later traceback has its marks, so they make no form by
    // themselves.
    GoDumps best;
    for (const auto& [form, members] : forms) {
      const bool is_same_form =
          !best.empty() && best.front()->go_form == members.front()->go_form && members.front()->is_whole;
      const GoDumps better = best;
      for (size_t index = 0; index < members.size(); ++index) {
        const ThreadDump* twin = members.size() == better.size() && !is_same_form
                                     ? better[index]
                                     : nearest(*members[index], better, !is_same_form && better.size() > 1);
        twin != nullptr ? set_aside(members[index], twin) : best.push_back(members[index]);
      }
    }
    best = dumps;
    std::erase_if(best, [&](const ThreadDump* dump) { return originals_.contains(dump); });
    return best;
  }

  // Beside a series in a better form, a dump without a time adds nothing but doubt about its place.
  static const ThreadDump* nearest(const ThreadDump& dump, const GoDumps& better, bool is_beside_series) {
    const auto found =
        std::ranges::min_element(better, {}, [&](const ThreadDump* other) { return size_gap(dump, *other); });
    constexpr double same_moment_gap = 0.05;
    return found != better.end() && (is_beside_series || !dump.is_whole || size_gap(dump, **found) <= same_moment_gap)
               ? *found
               : nullptr;
  }

  [[nodiscard]] std::vector<Timestamp> moments_in(Symbol folder) const {
    if (const auto* stated = find_in(times_by_folder_, folder)) return *stated;
    std::vector<Timestamp> times;
    const auto add = [&](const auto* evidence) {
      if (evidence->origin.folder == folder && evidence->time) times.push_back(*evidence->time);
    };
    std::ranges::for_each(process_.profiles, add);
    std::ranges::for_each(process_.os_samples, add);
    std::ranges::sort(times, {}, &Timestamp::seconds);
    const auto is_same = [](Timestamp one, Timestamp other) { return other.seconds - one.seconds < moment_seconds; };
    times.erase(std::unique(times.begin(), times.end(), is_same), times.end());
    return times;
  }

  // Among several folders, one with a single time is a single moment.
  void lend_times(GoDumps& dumps, Symbol folder, bool is_one_of_several) {
    const std::vector<Timestamp> times = moments_in(folder);
    while (times.size() == 1 && is_one_of_several && dumps.size() > 1 &&
           size_gap(*dumps.front(), *dumps.back()) < 0.05) {
      set_aside(dumps.front(), dumps.back());
      dumps.erase(dumps.begin());
    }
    if (times.size() != dumps.size()) return;
    for (size_t index = 0; index < dumps.size(); ++index) {
      if (!process_.time_of(*dumps[index])) process_.lent_times.emplace(dumps[index], times[index]);
    }
  }

  // Names are trusted only where nothing else has a time, and each gives another.
  void lend_times_from_names(std::span<const ThreadDump* const> dumps) {
    HashMap<double, const ThreadDump*> distinct;
    for (const ThreadDump* dump : dumps) {
      const auto time = time_in_name(dump->origin.path.view());
      if (process_.time_of(*dump) || !time || !distinct.emplace(time->seconds, dump).second) return;
    }
    for (const ThreadDump* dump : dumps)
      process_.lent_times.emplace(dump, time_in_name(dump->origin.path.view()).value_or(Timestamp{}));
  }

  void order(GoDumps& dumps) const {
    const auto is_sample = [](const ThreadDump* dump) {
      return !dump->ends_process && dump->traits == goroutine_traits;
    };
    const std::span samples(dumps.begin(), std::stable_partition(dumps.begin(), dumps.end(), is_sample));
    std::stable_partition(dumps.begin(), dumps.end(), [](const ThreadDump* dump) { return !dump->ends_process; });
    HashMap<const ThreadDump*, double> keys;
    const auto sort_by = [&](auto key_of) {
      for (const ThreadDump* dump : samples) {
        const std::optional<double> key = key_of(*dump);
        if (!key) return false;
        keys[dump] = *key;
      }
      std::ranges::stable_sort(samples, {}, [&](const ThreadDump* dump) { return keys[dump]; });
      return true;
    };
    const auto clock = [&](const ThreadDump& dump) {
      const auto time = process_.time_of(dump);
      return time ? std::optional(time->seconds) : std::nullopt;
    };
    const auto is_in_first_file = [&](const ThreadDump* dump) {
      return dump->origin.path == dumps.front()->origin.path;
    };
    if (samples.size() < 2 || sort_by(clock) || std::ranges::all_of(samples, is_in_first_file)) return;
    // Each core takes ids sixteen at a time, so small differences say nothing, and the names decide.
    const auto newest_id = [](const ThreadDump* dump) { return std::ranges::max(dump->threads, {}, &Thread::id).id; };
    constexpr uint64_t id_noise = 256;
    const auto is_out_of_order = [&](const ThreadDump* earlier, const ThreadDump* later) {
      return newest_id(earlier).value_or(0) > newest_id(later).value_or(UINT32_MAX) + id_noise;
    };
    if (std::adjacent_find(samples.begin(), samples.end(), is_out_of_order) == samples.end()) return;
    sort_by([&](const ThreadDump& dump) {
      const auto id = newest_id(&dump);
      return id ? std::optional(static_cast<double>(*id)) : std::nullopt;
    });
  }

  // What holds no time follows the dumps in its folder, or else its name.
  void order_others() {
    HashMap<Symbol, size_t> folder_positions;
    for (const ThreadDump* dump : process_.dumps)
      folder_positions.emplace(dump->origin.folder, folder_positions.size());
    const auto put_in_order = [&](auto& evidence) {
      std::ranges::stable_sort(evidence, naturally_less, [](const auto* piece) { return piece->origin.path.view(); });
      std::ranges::stable_sort(evidence, {}, [&](const auto* piece) {
        const size_t* position = find_in(folder_positions, piece->origin.folder);
        return position != nullptr ? *position : folder_positions.size();
      });
      if (std::ranges::all_of(evidence, [](const auto* piece) { return piece->time.has_value(); }))
        std::ranges::stable_sort(evidence, {},
                                 [](const auto* piece) { return piece->time.value_or(Timestamp{}).seconds; });
    };
    put_in_order(process_.profiles);
    put_in_order(process_.os_samples);
  }

  Process& process_;
  const HashMap<Symbol, std::vector<Timestamp>>& times_by_folder_;
  HashMap<const ThreadDump*, const ThreadDump*> originals_;
  size_t placed_ = 0;
};

}  // namespace

void arrange_go_moments(Process& process, const HashMap<Symbol, std::vector<Timestamp>>& times_by_folder) {
  MomentArranger(process, times_by_folder).arrange();
}

}  // namespace culprit
