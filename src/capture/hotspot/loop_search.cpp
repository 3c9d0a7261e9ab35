#include "capture/hotspot/loop_search.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "base/failure.h"
#include "base/hash.h"
#include "base/scan.h"
#include "capture/hotspot/classes.h"
#include "capture/hotspot/surroundings.h"

namespace culprit::hotspot {
namespace {

using Positions = std::vector<Position>;

constexpr size_t deepest_inlining = 24;
constexpr size_t most_loops = 500;

// Of two positions, neither comes first if one is in a method that is called at the other.
bool comes_before(const Position& one, const Position& other) {
  const auto [ours, theirs] = std::mismatch(one.begin(), one.end(), other.begin(), other.end());
  return ours != one.end() && theirs != other.end() && ours->method == theirs->method && ours->bci < theirs->bci;
}

// Whether they are in different targets of one call.
bool are_alternatives(const Position& one, const Position& other) {
  const auto [ours, theirs] = std::mismatch(one.begin(), one.end(), other.begin(), other.end());
  return ours != one.end() && theirs != other.end() && ours->method != theirs->method;
}

bool starts_with(const Position& whole, const Position& start) {
  return whole.size() >= start.size() && std::equal(start.begin(), start.end(), whole.begin());
}

Position extended(Position position, Scope scope) {
  position.push_back(scope);
  return position;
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
  [[nodiscard]] bool encloses(const InlinedLoop& inner) const {
    return this != &inner && holds(inner.head) && holds(inner.end);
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
    for (const Address entry : code.metadata()) {
      if (is_instance_class(vm, entry)) {
        mentioned_classes_.push_back(entry);
      } else if (is_method(vm, entry)) {
        mentioned_methods_.push_back(entry);
      }
    }
  }

  // The last landmark before the instruction, in the innermost method that the first one after it is in too.
  Position surrounding_position() {
    Position position{{code_.method()}};
    if (is_bracketed_) {
      position = *std::ranges::max_element(before_, comes_before);
      const Position& next = *std::ranges::min_element(after_, comes_before);
      const auto [ours, theirs] = std::mismatch(position.begin(), position.end(), next.begin(), next.end());
      const bool is_same_method = ours != position.end() && theirs != next.end() && ours->method == theirs->method;
      position.erase(is_same_method ? ours + 1 : ours, position.end());
    }
    expect(!position.empty(), "a scope");
    // A lambda's class only passes the call on.
    if (contains(place_of(vm_, position.back()).function, "$$Lambda")) {
      const Outline outline = outline_of(bytecodes_of(vm_, position.back().method)).value_or(Outline());
      if (outline.invocations.size() != 1) return position;
      Position call = position;
      call.back().bci = outline.invocations.front().bci;
      const std::vector<Address> callees = inlined_at(call, outline.invocations.front());
      if (callees.size() == 1) position = extended(call, {callees.front()});
    }
    return position;
  }

  Location find_loop() {
    collect({}, code_.method());
    // The only way out may be a trap in the code after the loop.
    const bool has_own_checks = inside_.size() > 1 || (inside_.size() == 1 && around_.has_plain_exit);
    const InlinedLoop* found = innermost([&](const InlinedLoop& loop) {
      return has_own_checks && loop.count(inside_) == inside_.size() && loop.count(polls_) == 0;
    });
    // The compiler moves checks into short copies of the loop, before and after the one that does the work.
    if (found == nullptr) {
      found = innermost([&](const InlinedLoop& loop) {
        return is_bracketed_ && loop.count(before_) > 0 && loop.count(after_) > 0 && !has_safepoints(loop);
      });
    }
    return found != nullptr ? Location{LoopBasis::checks, found->head} : by_elimination();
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

  // Whether any of the code from `first` to `last` can run between the landmarks. One that is met on both sides says
  // nothing: a branch that skips the loop can share the trap to which its end leads.
  [[nodiscard]] bool is_between(const Position& first, const Position& last) const {
    const auto is_passed = [&](const Position& landmark) {
      const bool is_met_again = std::ranges::count(after_, landmark) + std::ranges::count(inside_, landmark) > 0;
      return comes_before(last, landmark) && !is_met_again;
    };
    const auto is_not_reached = [&](const Position& landmark) {
      return comes_before(landmark, first) && std::ranges::count(before_, landmark) == 0;
    };
    const auto is_in_other_target = [&](const Position& landmark) { return are_alternatives(first, landmark); };
    return !is_bracketed_ ||
           (std::ranges::none_of(before_, is_passed) && std::ranges::none_of(after_, is_not_reached) &&
            !std::ranges::all_of(before_, is_in_other_target));
  }

  [[nodiscard]] bool has_safepoints(const InlinedLoop& loop) const {
    return loop.count(polls_) + loop.count(calls_) > 0;
  }

  [[nodiscard]] bool is_ruled_out(const InlinedLoop& loop) const {
    if (!is_between(loop.head, loop.end)) return true;
    // One that polls in every thousandth turn can still be slow, but its poll then comes next.
    const auto is_own_poll = [&](const Position& next) {
      return loop.holds(next) && std::ranges::count(polls_, next) > 0;
    };
    if (loop.count(polls_) > 0) return std::ranges::none_of(after_, is_own_poll);
    // A loop's first checks come before it. If nothing else was compiled, they may be the way out of ours.
    return is_bracketed_ && around_.goes_on && loop.count(after_) > 0 && loop.count(before_) + loop.count(inside_) == 0;
  }

  // Of loops within each other, the outermost in which the thread could not have stopped.
  [[nodiscard]] bool stands_for_its_nest(const InlinedLoop& loop) const {
    return std::ranges::none_of(loops_, [&](const InlinedLoop& other) {
      return (other.encloses(loop) && !has_safepoints(other)) || (loop.encloses(other) && has_safepoints(loop));
    });
  }

  Location by_elimination() {
    std::erase_if(loops_, [&](const InlinedLoop& loop) { return is_ruled_out(loop); });
    Positions heads;
    for (const InlinedLoop& loop : loops_) {
      if (stands_for_its_nest(loop)) heads.push_back(loop.head);
    }
    const bool is_complete = std::ranges::all_of(unknown_calls_, [&](const Position& call) {
      return std::ranges::any_of(loops_,
                                 [&](const InlinedLoop& loop) { return loop.holds(call) && !has_safepoints(loop); });
    });
    const auto is_beside_first = [&](const Position& head) {
      return std::equal(head.begin(), head.end() - 1, heads.front().begin(), heads.front().end() - 1) &&
             head.back().method == heads.front().back().method;
    };
    if (is_complete && !heads.empty() && std::ranges::all_of(heads, is_beside_first)) {
      if (heads.size() > 1) heads.front().back().bci = -1;
      return {LoopBasis::elimination, heads.front()};
    }
    Location location{around_.is_in_loop ? LoopBasis::unplaced : LoopBasis::none, surrounding_position()};
    for (const Position& head : heads) {
      if (std::ranges::count(location.candidates, head.back()) == 0) location.candidates.push_back(head.back());
    }
    return location;
  }

  // Adds the loops of a method that is inlined at `caller`, and of those that it calls.
  void collect(const Position& caller, Address method) {
    const bool may_go_on = caller.size() < deepest_inlining && loops_.size() < most_loops;
    const auto outline = may_go_on ? outline_of(bytecodes_of(vm_, method)) : std::nullopt;
    if (!outline) return unknown_calls_.push_back(caller);
    // A method that has never been profiled has not run often enough to be inlined with its loops.
    if (caller.empty() || vm_.get(method, "Method::_method_data") != 0) {
      for (const BytecodeLoop& loop : outline->loops)
        loops_.push_back({extended(caller, {method, loop.head}), extended(caller, {method, loop.end})});
    }
    for (const Invocation& call : outline->invocations) {
      const Position position = extended(caller, {method, call.bci});
      const auto is_on_the_way = [&](const Position& landmark) { return starts_with(landmark, position); };
      if (!is_between(position, position) && std::ranges::none_of(inside_, is_on_the_way)) continue;
      if (std::chrono::steady_clock::now() > deadline_) return unknown_calls_.push_back(position);
      for (const Address callee : inlined_at(position, call)) {
        if (std::ranges::count(position, callee, &Scope::method) < 2) collect(position, callee);
      }
    }
  }

  std::vector<Address> inlined_at(const Position& position, const Invocation& call) {
    std::vector<Address> callees;
    for (const Positions* known : {&polls_, &calls_, &traps_}) {
      for (const Position& other : *known) {
        if (other.size() > position.size() && starts_with(other, position))
          callees.push_back(other[position.size()].method);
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
  void add_targets(const MethodReference& reference, Dispatch dispatch, bool may_be_declared,
                   std::vector<Address>& callees) {
    const Address declaring = reference.klass.value_or(0);
    const auto add = [&](std::optional<Address> method) {
      if (method && (is_native_method(vm_, *method) || !bytecodes_of(vm_, *method).empty())) callees.push_back(*method);
    };
    if (may_be_declared) add(find_method(vm_, declaring, reference));
    if (dispatch == Dispatch::fixed) return;
    const auto may_receive = [&](Address klass) {
      return dispatch == Dispatch::by_interface || std::ranges::count(ancestry_of(vm_, klass), declaring) > 0;
    };
    for (const Address klass : mentioned_classes_) {
      if (may_receive(klass)) add(find_method(vm_, klass, reference));
    }
    for (const Address method : mentioned_methods_) {
      if (may_be_declared && matches(vm_, method, reference) && may_receive(holder_of(vm_, method))) add(method);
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
  std::vector<Address> mentioned_classes_;
  std::vector<Address> mentioned_methods_;
  std::vector<InlinedLoop> loops_;
  Positions unknown_calls_;  // that were inlined, and could hold any loop
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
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
  const auto around =
      surroundings_of({start, bytes, [&](Address at) { return code.has_position(at); }, is_trap_handler}, pc);
  if (!around) return {LoopBasis::none, {{code.method()}}};
  try {
    LoopSearch search(vm, code, *around);
    if (around->is_in_loop || (is_running && around->has_computed_jump)) return search.find_loop();
    return {LoopBasis::none, search.surrounding_position()};
  } catch (const CaptureError&) {
    return {around->is_in_loop ? LoopBasis::unplaced : LoopBasis::none, {{code.method()}}};
  }
}

}  // namespace culprit::hotspot
