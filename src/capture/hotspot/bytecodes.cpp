#include "capture/hotspot/bytecodes.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/cursor.h"
#include "base/scan.h"

namespace culprit::hotspot {
namespace {

// The length of each bytecode, fifty to a row; 0 where it varies. HotSpot's own start at 203.
constexpr std::string_view bytecode_lengths =
    "11111111111111112323322222111111111111111111111111"
    "11112222211111111111111111111111111111111111111111"
    "11111111111111111111111111111111311111111111111111"
    "11133333333333333332001111113333333553231133110433"
    "55033333333333333333144424330023133312";

enum Opcode : uint8_t {
  istore = 54,
  istore_0 = 59,
  astore_3 = 78,
  iinc = 132,
  ifeq = 153,
  jump = 167,
  tableswitch = 170,
  lookupswitch = 171,
  ireturn = 172,
  plain_return = 177,
  invokevirtual = 182,
  invokespecial = 183,
  invokestatic = 184,
  invokeinterface = 185,
  invokedynamic = 186,
  athrow = 191,
  wide = 196,
  ifnull = 198,
  ifnonnull = 199,
  jump_wide = 200,
  fast_invokevfinal = 227,
  fast_linearswitch = 228,
  fast_binaryswitch = 229,
  return_with_finalizer = 232,
  invokehandle = 233,
};

bool is_lookup(Opcode opcode) {
  return opcode == lookupswitch || opcode == fast_linearswitch || opcode == fast_binaryswitch;
}

// 0 if it is unknown.
uint64_t length_of_bytecode(Opcode opcode, size_t bci, Cursor operands) {
  if (opcode == wide) return operands.u8() == iinc ? 6 : 4;
  if (!is_lookup(opcode) && opcode != tableswitch)
    return opcode < bytecode_lengths.size() ? bytecode_lengths[opcode] - '0' : 0;
  const size_t padding = 3 - bci % 4;
  operands.take(padding + 4);
  const uint32_t first = operands.u32();
  return 1 + padding + (is_lookup(opcode) ? 8 + 8 * uint64_t{first} : 16 + 4 * uint64_t{operands.u32() - first});
}

std::optional<int32_t> jump_distance(Opcode opcode, Cursor operands) {
  if (opcode == jump_wide) return static_cast<int32_t>(operands.u32());
  if ((opcode < ifeq || opcode > jump) && opcode != ifnull && opcode != ifnonnull) return std::nullopt;
  return static_cast<int16_t>(operands.integer(2));
}

std::optional<Dispatch> dispatch_of(Opcode opcode) {
  if (opcode == invokevirtual) return Dispatch::by_class;
  if (opcode == invokeinterface) return Dispatch::by_interface;
  if (opcode == invokespecial || opcode == invokestatic || opcode == fast_invokevfinal) return Dispatch::fixed;
  return opcode == invokedynamic || opcode == invokehandle ? std::optional(Dispatch::dynamic) : std::nullopt;
}

// How far from this bytecode the next one may be.
std::vector<int32_t> ways_on(Opcode opcode, size_t bci, std::string_view operands) {
  Cursor in(operands, ByteOrder::big);
  std::vector<int32_t> distances;
  if (opcode == tableswitch || is_lookup(opcode)) {
    in.take(3 - bci % 4);
    distances.push_back(static_cast<int32_t>(in.u32()));
    for (in.take(8); in.remaining() > 0; in.take(is_lookup(opcode) ? 4 : 0))
      distances.push_back(static_cast<int32_t>(in.u32()));
    return distances;
  }
  if (const auto distance = jump_distance(opcode, in)) distances.push_back(*distance);
  const bool leaves =
      (opcode >= ireturn && opcode <= plain_return) || opcode == athrow || opcode == return_with_finalizer;
  if (!leaves && opcode != jump && opcode != jump_wide) distances.push_back(static_cast<int32_t>(1 + operands.size()));
  return distances;
}

// The stores come in the order int, long, float, double and reference: first with an operand, then four of each
// without.
void apply_store(Opcode opcode, Cursor operands, std::vector<bool>& references) {
  const bool is_wide = opcode == wide;
  if (is_wide) opcode = static_cast<Opcode>(operands.u8());
  if (opcode < istore || opcode > astore_3) return;
  const int kind = opcode < istore_0 ? opcode - istore : (opcode - istore_0) / 4;
  const size_t local = opcode < istore_0 ? operands.integer(is_wide ? 2 : 1) : (opcode - istore_0) % 4;
  for (size_t slot = local; slot <= local + kind % 2 && slot < references.size(); ++slot) references[slot] = kind == 4;
}

// Returns whether that has changed what is known.
bool merge_locals(std::vector<bool>& known, const std::vector<bool>& arriving) {
  bool has_changed = false;
  for (size_t slot = 0; slot < known.size(); ++slot) {
    has_changed |= known[slot] && !arriving[slot];
    known[slot] = known[slot] && arriving[slot];
  }
  return has_changed;
}

}  // namespace

std::optional<std::vector<bool>> reference_locals(std::string_view bytecodes, Bci bci, std::vector<bool> at_entry) {
  std::map<size_t, std::vector<bool>> states{{0, std::move(at_entry)}};
  for (std::set<size_t> open{0}; !open.empty() && !bytecodes.empty();) {
    const size_t at = open.extract(open.begin()).value();
    if (at >= bytecodes.size()) return std::nullopt;
    const auto opcode = static_cast<Opcode>(bytecodes[at]);
    const uint64_t length = length_of_bytecode(opcode, at, {bytecodes.substr(at + 1), ByteOrder::big});
    if (length == 0 || length > bytecodes.size() - at) return std::nullopt;
    const std::string_view operands = bytecodes.substr(at + 1, length - 1);
    std::vector<bool> references = states[at];
    apply_store(opcode, {operands, ByteOrder::big}, references);
    for (const int32_t distance : ways_on(opcode, at, operands)) {
      const auto [next, is_new] = states.try_emplace(at + distance, references);
      if (is_new || merge_locals(next->second, references)) open.insert(next->first);
    }
  }
  const auto found = states.find(bytecodes.empty() ? 0 : static_cast<size_t>(bci));
  return found == states.end() ? std::nullopt : std::optional(found->second);
}

std::vector<bool> reference_parameters(std::string_view signature, bool is_static, size_t locals) {
  std::vector<bool> references(is_static ? 0 : 1, true);
  for (std::string_view rest = before(after(signature, "("), ")"); !rest.empty();) {
    const bool is_array = !take_while(rest, [](char c) { return c == '['; }).empty();
    const std::string_view type = rest.substr(0, 1);
    rest = type == "L" ? after(rest, ";") : rest.substr(type.size());
    references.insert(references.end(), !is_array && (type == "J" || type == "D") ? 2 : 1, is_array || type == "L");
  }
  references.resize(locals);
  return references;
}

std::optional<Outline> outline_of(std::string_view bytecodes) {
  Outline outline;
  for (size_t at = 0; at < bytecodes.size();) {
    const auto bci = static_cast<Bci>(at);
    const auto opcode = static_cast<Opcode>(bytecodes[at]);
    const std::string_view operands = bytecodes.substr(at + 1);
    const uint64_t length = length_of_bytecode(opcode, at, {operands, ByteOrder::big});
    if (length == 0 || length > bytecodes.size() - at) return std::nullopt;
    if (const int32_t distance = jump_distance(opcode, {operands, ByteOrder::big}).value_or(1); distance <= 0) {
      // `continue` jumps back too.
      std::erase_if(outline.loops, [&](const BytecodeLoop& loop) { return loop.head == bci + distance; });
      outline.loops.push_back({bci + distance, bci});
    }
    // The JVM has replaced the index of a call with one in its own byte order.
    if (const auto dispatch = dispatch_of(opcode))
      outline.invocations.push_back(
          {bci, *dispatch, static_cast<uint16_t>(Cursor(operands, ByteOrder::little).integer(2))});
    at += length;
  }
  return outline;
}

}  // namespace culprit::hotspot
