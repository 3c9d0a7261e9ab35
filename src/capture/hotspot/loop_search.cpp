#include "capture/hotspot/loop_search.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "base/hash.h"
#include "capture/hotspot/classes.h"
#include "capture/hotspot/surroundings.h"

namespace culprit::hotspot {
namespace {

using Positions = std::vector<Position>;

// Of two positions, neither comes first if one is in a method that is called at the other.
bool comes_before(const Position& one, const Position& other) {
  const auto [ours, theirs] = std::mismatch(one.begin(), one.end(), other.begin(), other.end());
  return ours != one.end() && theirs != other.end() && ours->method == theirs->method && ours->bci < theirs->bci;
}

bool lies_within(const Position& position, const Position& call) {
  return position.size() >= call.size() && std::equal(call.begin(), call.end(), position.begin());
}

Position extended(Position position, Scope scope) {
  position.push_back(scope);
  return position;
}

// The methods that all positions are in. The last has a bci only if they agree on its line.
Position shared_position(const Vm& vm, const Positions& positions) {
  Position shared = positions.front();
  for (const Position& position : positions) {
    const auto [ours, theirs] = std::mismatch(shared.begin(), shared.end(), position.begin(), position.end());
    if (ours == shared.end()) continue;
    const bool is_same_method = theirs != position.end() && ours->method == theirs->method;
    if (is_same_method && place_of(vm, *ours).line != place_of(vm, *theirs).line) ours->bci = -1;
    shared.erase(is_same_method ? ours + 1 : ours, shared.end());
  }
  return shared;
}

struct InlinedLoop {
  Position head;
  Position end;

  [[nodiscard]] bool holds(const Position& position) const {
    const size_t depth = head.size() - 1;
    return position.size() > depth && std::equal(head.begin(), head.end() - 1, position.begin()) &&
           position[depth].method == head.back().method && position[depth].bci >= head.back().bci &&
           position[depth].bci <= end.back().bci;
  }
  [[nodiscard]] size_t count(const Positions& positions) const {
    return static_cast<size_t>(std::ranges::count_if(positions, [&](const Position& one) { return holds(one); }));
  }
};

class LoopSearch {
 public:
  LoopSearch(const Vm& vm, const Nmethod& code, const Surroundings& around)
      : vm_(vm),
        code_(code),
        around_(around),
        inside_(positions_of(around.inside)),
        before_(positions_of(around.before)),
        after_(positions_of(around.after)),
        polls_(positions_of(around.polls)),
        calls_(positions_of(around.calls)),
        traps_(positions_of(around.traps)) {
    if (around.follows_entry) before_.push_back({{code.method(), code.entry_bci()}});
    if (around.precedes_return) after_.push_back({{code.method(), std::numeric_limits<Bci>::max()}});
    // A loop around ours brings the two sides together, and they then say nothing of where it lies.
    for (const Position& first : before_) {
      for (const Position& last : after_)
        is_bracketed_ &= !comes_before(last, first) && (first != last || std::ranges::count(traps_, first) > 0);
    }
    is_bracketed_ &= !around.has_computed_jump;
  }

  // What the landmarks on both sides have in common.
  [[nodiscard]] Position surrounding_position() const {
    if (!is_bracketed_ || around_.follows_entry || around_.precedes_return) return {{code_.method()}};
    Positions sides = before_;
    sides.insert(sides.end(), after_.begin(), after_.end());
    return shared_position(vm_, sides);
  }

  Location find_loop() {
    collect({}, code_.method());
    std::erase_if(loops_, [&](const InlinedLoop& loop) { return loop.count(polls_) > 0; });
    // The only way out may be a trap in the code after the loop.
    if (inside_.size() > 1 || (inside_.size() == 1 && around_.has_plain_exit)) {
      const auto* loop = innermost([&](const InlinedLoop& one) { return one.count(inside_) == inside_.size(); });
      if (loop != nullptr) return {LoopBasis::checks, loop->head};
    }
    std::erase_if(loops_, [&](const InlinedLoop& loop) { return loop.count(calls_) > 0; });
    // The compiler moves checks into short copies of the loop, before and after the one that does the work.
    if (const auto* loop = innermost([&](const InlinedLoop& one) {
          return is_bracketed_ && one.count(before_) == before_.size() && one.count(after_) > 0;
        }))
      return {LoopBasis::checks, loop->head};
    return by_elimination();
  }

 private:
  [[nodiscard]] Positions positions_of(const std::vector<Address>& landmarks) const {
    Positions positions;
    for (const Address landmark : landmarks) positions.push_back(code_.position_at(landmark));
    return positions;
  }

  [[nodiscard]] const InlinedLoop* innermost(const std::function<bool(const InlinedLoop&)>& is_wanted) const {
    const InlinedLoop* best = nullptr;
    for (const InlinedLoop& loop : loops_) {
      if (is_wanted(loop) && (best == nullptr || best->holds(loop.head))) best = &loop;
    }
    return best;
  }

  // Whether any of the code from `first` to `last` can run between the landmarks.
  [[nodiscard]] bool is_between(const Position& first, const Position& last) const {
    const auto is_passed = [&](const Position& landmark) { return comes_before(last, landmark); };
    const auto is_not_reached = [&](const Position& landmark) { return comes_before(landmark, first); };
    return !is_bracketed_ || !(std::ranges::all_of(before_, is_passed) || std::ranges::all_of(after_, is_not_reached));
  }

  Location by_elimination() {
    std::erase_if(loops_, [&](const InlinedLoop& loop) { return !is_between(loop.head, loop.end); });
    Positions heads;
    for (const InlinedLoop& loop : loops_) {
      const auto is_around_it = [&](const InlinedLoop& other) {
        return &other != &loop && other.holds(loop.head) && other.holds(loop.end);
      };
      if (std::ranges::none_of(loops_, is_around_it)) heads.push_back(loop.head);
    }
    const bool is_complete = std::ranges::none_of(unknown_calls_, [&](const Position& call) {
      return is_between(call, call) &&
             std::ranges::none_of(loops_, [&](const InlinedLoop& loop) { return loop.holds(call); });
    });
    const auto is_in_same_method = [&](const Position& head) {
      return head.back().method == heads.front().back().method && head.size() == heads.front().size();
    };
    if (is_complete && !heads.empty() && std::ranges::all_of(heads, is_in_same_method)) {
      const Position shared = shared_position(vm_, heads);
      if (shared.size() == heads.front().size()) return {LoopBasis::elimination, shared};
    }
    Location location{around_.is_in_loop ? LoopBasis::unplaced : LoopBasis::none, surrounding_position()};
    for (const Position& head : heads) {
      if (std::ranges::count(location.candidates, head.back()) == 0) location.candidates.push_back(head.back());
    }
    return location;
  }

  // Adds the loops of a method that is inlined at `caller`, and of those that it calls.
  void collect(const Position& caller, Address method) {
    constexpr size_t deepest = 24;
    const bool may_go_on = caller.size() < deepest && std::chrono::steady_clock::now() < deadline_;
    const auto outline = may_go_on ? outline_of(bytecodes_of(vm_, method)) : std::nullopt;
    if (!outline) return unknown_calls_.push_back(caller);
    // A method that has never been profiled has not run often enough to be inlined with its loops.
    if (caller.empty() || vm_.get(method, "Method::_method_data") != 0) {
      for (const BytecodeLoop& loop : outline->loops)
        loops_.push_back({extended(caller, {method, loop.head}), extended(caller, {method, loop.end})});
    }
    for (const Invocation& call : outline->invocations) {
      const Position position = extended(caller, {method, call.bci});
      const auto is_on_the_way = [&](const Position& landmark) { return lies_within(landmark, position); };
      if (!is_between(position, position) && std::ranges::none_of(inside_, is_on_the_way)) continue;
      for (const Address callee : inlined_at(position, call)) {
        if (std::ranges::count(position, callee, &Scope::method) < 2) collect(position, callee);
      }
    }
  }

  std::vector<Address> inlined_at(const Position& position, const Invocation& call) {
    std::vector<Address> callees;
    for (const Positions* known : {&polls_, &calls_, &traps_}) {
      for (const Position& other : *known) {
        if (other.size() > position.size() && lies_within(other, position)) callees.push_back(other[position.size()].method);
      }
    }
    const bool is_real_call = std::ranges::count(calls_, position) > 0;
    if (call.dispatch == Dispatch::dynamic) {
      if (callees.empty() && !is_real_call) unknown_calls_.push_back(position);
    } else if (call.dispatch != Dispatch::fixed || (callees.empty() && !is_real_call)) {
      // Up to two receivers are inlined, beside a real call for any other.
      const MethodReference reference = reference_of(vm_, position.back().method, call);
      if (reference.klass) add_targets(reference, call.dispatch, !is_real_call, callees);
      if (reference.klass && callees.empty() && !is_real_call) unknown_calls_.push_back(position);
    }
    std::ranges::sort(callees);
    callees.erase(std::unique(callees.begin(), callees.end()), callees.end());
    return callees;
  }

  // To inline a virtual call, the code checks the receiver's class or depends on there being one such method. Either is
  // then in its metadata.
  void add_targets(const MethodReference& reference, Dispatch dispatch, bool may_be_declared, std::vector<Address>& callees) {
    const Address declaring = reference.klass.value_or(0);
    const auto add = [&](std::optional<Address> method) {
      if (method && (is_native_method(vm_, *method) || !bytecodes_of(vm_, *method).empty())) callees.push_back(*method);
    };
    if (may_be_declared) add(find_method(vm_, declaring, reference));
    if (dispatch == Dispatch::fixed) return;
    const auto may_receive = [&](Address klass) {
      return dispatch == Dispatch::by_interface || std::ranges::count(ancestry_of(vm_, klass), declaring) > 0;
    };
    for (const Address entry : code_.metadata()) {
      if (std::chrono::steady_clock::now() > deadline_) return unknown_calls_.emplace_back(), void();
      if (is_instance_class(vm_, entry)) {
        if (may_receive(entry)) add(find_method(vm_, entry, reference));
      } else if (may_be_declared && is_method(vm_, entry) && matches(vm_, entry, reference) &&
                 may_receive(holder_of(vm_, entry))) {
        add(entry);
      }
    }
  }

  const Vm& vm_;
  const Nmethod& code_;
  const Surroundings& around_;
  Positions inside_;
  Positions before_;
  Positions after_;
  Positions polls_;
  Positions calls_;
  Positions traps_;
  bool is_bracketed_ = true;
  std::vector<InlinedLoop> loops_;
  Positions unknown_calls_;  // that were inlined, and could hold any loop
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
};

}  // namespace

Location locate(const Vm& vm, const Nmethod& code, Address pc, bool is_running) {
  // The JVM overwrites the prologue of a method that it has retired.
  const Address start = code.blob().frame_complete;
  const std::string bytes = vm.bytes(start, code.code_end() - start);
  HashMap<Address, bool> trap_handlers;
  const auto is_trap_handler = [&](Address target) {
    const auto [known, is_new] = trap_handlers.emplace(target, false);
    if (is_new) known->second = find_blob(vm, target).value_or(Blob()).name == "UncommonTrapBlob";
    return known->second;
  };
  const auto around = surroundings_of({start, bytes, [&](Address at) { return code.has_position(at); }, is_trap_handler}, pc);
  if (!around) return {LoopBasis::none, {{code.method()}}};
  LoopSearch search(vm, code, *around);
  if (around->is_in_loop || (is_running && around->has_computed_jump)) return search.find_loop();
  return {LoopBasis::none, search.surrounding_position()};
}

}  // namespace culprit::hotspot
