#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/sighting.h"

namespace culprit {

enum class Severity : uint8_t { info, warning, critical };
enum class Confidence : uint8_t { low, medium, high };
enum class CulpritKind : uint8_t { frame, thread, type, field, lock, flag };

std::string_view name_of(Severity severity);
std::string_view name_of(Confidence confidence);
std::string_view name_of(CulpritKind kind);

struct Judgement {
  Severity severity = Severity::info;
  Confidence confidence = Confidence::low;

  auto operator<=>(const Judgement&) const = default;
};

// Something that a person should open or change.
struct Culprit {
  CulpritKind kind = CulpritKind::frame;
  std::string name;

  bool operator==(const Culprit&) const = default;
};

struct Citation {
  Quote quote;
  std::string label;  // what the quoted line shows
};

// What the evidence cannot show, and the command that would.
struct Gap {
  std::string question;
  std::string command;

  bool operator==(const Gap&) const = default;
};

// A state of the whole process that one fault brings about and another follows from.
enum class Condition : uint8_t { none, heap_filling, heap_full, humongous_churn, metaspace_filling, threads_piling_up };

// Its texts mark names with `code()`.
struct Finding {
  std::string_view rule;
  Judgement judgement;
  bool is_gradual = false;     // no harm is done yet, so it cannot show that a doubtful cause is real
  bool is_background = false;  // it slows everything down, so any other alarm as severe says more
  std::string title;
  std::string explanation;
  std::vector<std::string> effects;  // what follows from it, where that is no finding of its own
  std::vector<std::string> notes;    // context and doubts
  std::string remedy;
  std::optional<double> seconds_to_limit;  // only from a history
  std::vector<Culprit> culprits;
  std::vector<Citation> citations;
  std::vector<Gap> gaps;
  std::string fingerprint;
  std::optional<Timestamp> since;

  // Equal for the same fault in another dump of the process.
  std::string subject;
  // The threads whose state this finding accounts for, and those whose state it takes as given. A finding is caused by
  // another that accounts for the threads it depends on.
  std::vector<ThreadKey> explains;
  std::vector<ThreadKey> depends_on;
  // The same for the process as a whole. Of the conditions that it can follow from, the nearest comes first.
  Condition brings = Condition::none;
  std::vector<Condition> follows;
  // What to advise once it turns out to have a cause, and what to blame only if it has none.
  std::string remedy_as_effect;
  std::optional<Culprit> root_culprit;
  std::optional<size_t> caused_by;  // a position among the findings of the same process

  [[nodiscard]] bool is_alarm() const { return judgement.severity != Severity::info; }

  // Each of these ignores what is absent or already there.
  void blame(CulpritKind kind, std::string_view name);
  void blame(const Frame* frame);
  void cite(Quote quote, std::string label);
  void cite(const Sighting& thread, std::optional<Depth> depth, std::string label);

  void account_for(std::span<const Sighting* const> threads);
  void depend_on(std::span<const Sighting* const> threads);
};

using Findings = std::vector<Finding>;

// Of those that are known.
std::optional<Timestamp> earlier_of(std::optional<Timestamp> one, std::optional<Timestamp> other);

}  // namespace culprit
