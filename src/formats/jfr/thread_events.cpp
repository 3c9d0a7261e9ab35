#include "formats/jfr/thread_events.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "base/secrets.h"

namespace culprit {

struct JfrThreadEvents::Source {
  std::string_view event;
  EventKind kind;
  std::string_view subject;
  std::string_view amount;
  std::string_view yields_to;  // another event that, where it is recorded, tells of the same things
};

namespace {

constexpr auto thread_event_sources = std::to_array<JfrThreadEvents::Source>({
    {"ExecutionSample", EventKind::sample, "state"},
    {"CPUTimeSample", EventKind::sample, "", "", "ExecutionSample"},
    {"NativeMethodSample", EventKind::idle_sample},
    {"profiler.WallClockSample", EventKind::sample, "state", "samples", "ExecutionSample"},
    {"datadog.ExecutionSample", EventKind::sample, "", "", "ExecutionSample"},
    {"ObjectAllocationSample", EventKind::allocation, "objectClass", "weight"},
    // The object that opens a thread's next buffer stands for all that fills it.
    {"ObjectAllocationInNewTLAB", EventKind::allocation, "objectClass", "tlabSize", "ObjectAllocationSample"},
    {"ObjectAllocationOutsideTLAB", EventKind::allocation, "objectClass", "allocationSize", "ObjectAllocationSample"},
    {"profiler.Malloc", EventKind::native_allocation, "", "size"},
    {"JavaExceptionThrow", EventKind::exception, "thrownClass"},
    {"JavaErrorThrow", EventKind::exception, "thrownClass", "", "JavaExceptionThrow"},
    {"JavaMonitorEnter", EventKind::monitor_entry, "monitorClass"},
    {"JavaMonitorWait", EventKind::monitor_wait, "monitorClass"},
    {"ThreadPark", EventKind::park, "parkedClass"},
    {"ThreadSleep", EventKind::sleep},
    {"SocketRead", EventKind::socket_read, "address", "bytesRead"},
    {"SocketWrite", EventKind::socket_write, "address", "bytesWritten"},
    {"FileRead", EventKind::file_read, "path", "bytesRead"},
    {"FileWrite", EventKind::file_write, "path", "bytesWritten"},
    {"FileForce", EventKind::file_write, "path"},
    {"VirtualThreadPinned", EventKind::pin, "pinnedReason"},
    {"SystemGC", EventKind::gc_request},
});

const JfrThreadEvents::Source* thread_event_source(std::string_view event_name) {
  const auto* found = std::ranges::find(thread_event_sources, event_name, &JfrThreadEvents::Source::event);
  return found == thread_event_sources.end() ? nullptr : found;
}

bool is_always_kept(EventKind kind) { return kind == EventKind::pin || kind == EventKind::gc_request; }

// Ports from here on are given to the client's end of a connection, and would make each one a peer of its own.
constexpr uint64_t first_client_port = 32768;

}  // namespace

std::optional<EventKind> thread_event_kind(std::string_view event_name) {
  const auto* source = thread_event_source(event_name);
  return source != nullptr ? std::optional(source->kind) : std::nullopt;
}

JfrThreadEvents::JfrThreadEvents(const JfrChunk& chunk, JfrNames& names, const EventFilter& filter)
    : chunk_(chunk), names_(names), tallies_(filter.tallies) {
  TextMap<bool> recorded;
  for (const JfrType& type : chunk.metadata().types()) {
    if (chunk.events_of(type) > 0 && thread_event_source(type.event_name()) != nullptr)
      recorded[type.event_name()] = true;
  }
  for (const JfrType& type : chunk.metadata().types()) {
    const bool is_read =
        recorded.contains(type.event_name()) && !recorded.contains(thread_event_source(type.event_name())->yields_to);
    plans_.push_back(is_read ? plan_for(type) : Plan());
    if (is_read && filter.most_tallied > 0 && plans_.back().least_ticks > 0)
      plans_.back().stride = static_cast<uint32_t>((chunk.events_of(type) - 1) / filter.most_tallied + 1);
  }
}

JfrThreadEvents::Plan JfrThreadEvents::plan_for(const JfrType& type) const {
  Plan plan{&type, thread_event_source(type.event_name())};
  const EventKind kind = plan.source->kind;
  // The JDK's own settings keep nothing briefer.
  constexpr double long_wait_seconds = 0.01;
  if (kind >= EventKind::monitor_entry)
    plan.least_ticks =
        is_always_kept(kind) ? 0 : static_cast<uint64_t>(long_wait_seconds / chunk_.place().seconds_per_tick);
  if (!tallies_ && kind != EventKind::sample && kind < EventKind::monitor_entry) return {};

  const auto names = std::to_array<std::pair<std::string_view, Role>>({{"startTime", start},
                                                                       {"duration", duration},
                                                                       {"eventThread", thread},
                                                                       {"sampledThread", thread},
                                                                       {"previousOwner", partner},
                                                                       {"carrierThread", partner},
                                                                       {"stackTrace", stack},
                                                                       {plan.source->subject, subject},
                                                                       {"port", port},
                                                                       {plan.source->amount, amount}});
  for (const JfrField& field : type.fields) {
    const auto* named = std::ranges::find(names, field.name, &std::pair<std::string_view, Role>::first);
    const bool is_usable = named != names.end() && !field.is_array && (field.is_varint || named->second == subject);
    plan.steps.emplace_back(&field, is_usable ? named->second : unused);
    plan.fields.at(plan.steps.back().second) = &field;
  }
  while (!plan.steps.empty() && plan.steps.back().second == unused) plan.steps.pop_back();
  plan.leads_with_duration = plan.steps.size() > 1 && plan.steps[0].second == start && plan.steps[1].second == duration;
  return plan;
}

bool JfrThreadEvents::decode(const Plan& plan, std::string_view body, Values& values) const {
  values = {};
  Cursor in(body, ByteOrder::big);
  for (const auto& [field, role] : plan.steps) {
    if (field->is_varint && !field->is_array) {
      values[role] = in.varint();
      continue;
    }
    const std::string_view rest = in.rest();
    chunk_.skip(in, *field);
    if (role == subject) values[role] = TextHash()(rest.substr(0, rest.size() - in.remaining()));
  }
  if (static_cast<int64_t>(values[duration]) < 0) values[duration] = 0;
  if (!in.ok()) chunk_.count_garbled();
  return in.ok();
}

JfrValue JfrThreadEvents::constant(const Plan& plan, Role role, uint64_t key) const {
  return JfrValue::of_key(chunk_, plan.fields.at(role), key);
}

// A wall-clock profiler samples the threads that sleep too.
EventKind JfrThreadEvents::kind_of(const Plan& plan, uint64_t subject_key) {
  const bool sleeps = plan.source->kind == EventKind::sample &&
                      names_.text(constant(plan, subject, subject_key)).view() == "STATE_SLEEPING";
  return sleeps ? EventKind::idle_sample : plan.source->kind;
}

// Every nth event could fall in step with a cycle of the program.
bool JfrThreadEvents::draws(const Plan& plan) {
  random_ = random_ * 6'364'136'223'846'793'005U + 1'442'695'040'888'963'407U;
  return (random_ >> 32U) * plan.stride >> 32U == 0;
}

void JfrThreadEvents::add(const JfrType& type, std::string_view body) {
  const Plan& plan = plans_[type.index];
  const bool is_drawn = tallies_ && draws(plan);
  if (!is_drawn && plan.least_ticks == UINT64_MAX && plan.source->kind != EventKind::sample) return;
  if (!is_drawn && plan.leads_with_duration && plan.source->kind != EventKind::sample) {
    // The cursor is let past the event's end, where it is faster; `decode` then checks the event that is kept.
    Cursor in(chunk_.onwards(body), ByteOrder::big);
    in.varint();
    if (in.varint() < plan.least_ticks) return;
  }
  Values values;
  if (!decode(plan, body, values)) return;
  const bool is_long = values[duration] >= plan.least_ticks;
  if (is_drawn || (tallies_ && is_long)) tally(plan, values, body, is_long ? 1 : plan.stride);
  if (is_long) {
    // Idle workers park far longer than anyone waits for a lock, and must not crowd those waits out.
    const uint64_t blocker = plan.source->kind == EventKind::park ? values[subject] : 0;
    waits_[{type.index, blocker}].push_back({values[duration], body});
  } else if (kind_of(plan, values[subject]) == EventKind::sample) {
    const JfrNames::Trace trace = names_.read_trace(constant(plan, stack, values[stack]));
    samples_.push_back({chunk_.place().time_of(values[start]), names_.thread(constant(plan, thread, values[thread])),
                        trace.stack, trace.inlined_frames});
  }
}

void JfrThreadEvents::tally(const Plan& plan, const Values& values, std::string_view body, uint32_t weight) {
  const EventKind kind = kind_of(plan, values[subject]);
  const double seconds = static_cast<double>(values[duration]) * chunk_.place().seconds_per_tick;
  const auto size = static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(values[amount]), 0));
  EventTotals one{1, seconds, seconds, static_cast<double>(size)};
  if (plan.source->kind == EventKind::sample) one = {std::clamp<uint64_t>(size, 1, INT32_MAX)};
  EventTotals& of_thread = by_thread_[{plan.type->index, values[thread], kind}];
  // A sample weighs all that its thread has allocated since the last. For the first, that reaches back before the
  // recording, to the start of the thread.
  constexpr double usual_weight_bytes = 1 << 20U;
  if (chunk_.place().offset == 0 && of_thread.count == 0 && plan.source->amount == "weight" &&
      !names_.thread(constant(plan, thread, values[thread])).is_virtual)
    one.bytes = std::min(one.bytes, usual_weight_bytes);
  one = {weight * one.count, weight * one.seconds, one.longest_seconds, weight * one.bytes};
  of_thread.add(one);
  const uint64_t service = values[port] < first_client_port ? values[port] : 0;
  Sum& sum = by_stack_[{plan.type->index, values[stack], values[subject] + service}];
  sum.totals.add(one);
  sum.example = body;
}

Symbol JfrThreadEvents::subject_of(const Plan& plan, std::string_view body) {
  const JfrField* field = plan.fields[subject];
  if (field == nullptr || plan.source->kind == EventKind::sample) return {};
  const JfrValue event(chunk_, *plan.type, body);
  if (field->type->name == "java.lang.Class") return names_.class_name(event[field->name]);
  std::string text = event["host"].text();
  if (text.empty()) text = event[field->name].text();
  const auto service = static_cast<uint64_t>(event["port"].integer().value_or(0));
  if (service > 0 && service < first_client_port) return names_.intern(fmt::format("{}:{}", text, service));
  return names_.intern(may_hold_secret(text) ? mask_secrets(text) : text);
}

void JfrThreadEvents::keep_waits(const Plan& plan, std::vector<Candidate>& candidates, RecordingPart& part) {
  constexpr size_t most_kept = 20'000;
  if (candidates.size() > most_kept && !is_always_kept(plan.source->kind)) {
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::ticks);
    candidates.resize(most_kept);
  }
  HashMap<uint64_t, Symbol> subjects;
  for (const Candidate& candidate : candidates) {
    Values values;
    decode(plan, candidate.body, values);
    const auto [named, is_new] = subjects.try_emplace(values[subject] + values[port]);
    if (is_new) named->second = subject_of(plan, candidate.body);
    part.waits.push_back({chunk_.place().time_of(values[start]),
                          static_cast<float>(static_cast<double>(candidate.ticks) * chunk_.place().seconds_per_tick),
                          plan.source->kind, names_.thread(constant(plan, thread, values[thread])),
                          names_.thread(constant(plan, partner, values[partner])),
                          names_.stack(constant(plan, stack, values[stack])), named->second});
  }
}

void JfrThreadEvents::finish(RecordingPart& part) {
  part.has_estimates = std::ranges::any_of(plans_, [](const Plan& plan) { return plan.stride > 1; });
  part.samples = std::move(samples_);
  part.samples.shrink_to_fit();
  for (auto& [key, candidates] : waits_) keep_waits(plans_[key.first], candidates, part);
  part.waits.shrink_to_fit();

  HashMap<std::pair<size_t, uint64_t>, Symbol> subjects;
  part.stack_tallies.reserve(by_stack_.size());
  for (const auto& [key, sum] : by_stack_) {
    const auto& [type, stack_key, subject_key] = key;
    const Plan& plan = plans_[type];
    const auto [named, is_new] = subjects.try_emplace({type, subject_key});
    if (is_new) named->second = subject_of(plan, sum.example);
    part.stack_tallies.push_back(
        {kind_of(plan, subject_key), names_.stack(constant(plan, stack, stack_key)), named->second, sum.totals});
  }
  for (const auto& [key, totals] : by_thread_) {
    const auto& [type, thread_key, kind] = key;
    part.thread_tallies.push_back({kind, names_.thread(constant(plans_[type], thread, thread_key)), totals});
  }
}

}  // namespace culprit
