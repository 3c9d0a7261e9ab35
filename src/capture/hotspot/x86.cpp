#include "capture/hotspot/x86.h"

#include "base/cursor.h"

namespace culprit::hotspot {
namespace {

// What follows each opcode, 32 to a row:
//   .  nothing          m  a ModRM operand     b, w  a value of 8 or 16 bits   z  one of 16 or 32   v  or 64
//   B, Z  m, then b or z     t, T  m, and for `test` b or z     a  a 64-bit address     r, R  a distance of 8 or 32
//   bits p  it is a prefix   x  it leads to another table     ?  unknown
constexpr std::string_view one_byte_forms =
    "mmmmbz??mmmmbz?xmmmmbz??mmmmbz??"
    "mmmmbzp?mmmmbzp?mmmmbzp?mmmmbzp?"
    "pppppppppppppppp................"
    "??xmppppzZbB....rrrrrrrrrrrrrrrr"
    "BZ?Bmmmmmmmmmmmm..........?....."
    "aaaa....bz......bbbbbbbbvvvvvvvv"
    "BBw.xxBZ?.w..b?.mmmm???.mmmmmmmm"
    "rrrrbbbbRR?r....p?pp..tT......mm";
// After 0x0F.
constexpr std::string_view two_byte_forms =
    "mmmm?.?????.?m??mmmmmmmmmmmmmmmm"
    "????????mmmmmmmm?.??????x?x?????"
    "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmmBBBBmmm.mmmmmmmm"
    "RRRRRRRRRRRRRRRRmmmmmmmmmmmmmmmm"
    "...mBm??..?mBmmmmmmmmmmmmmBmmmmm"
    "mmBmBBBm........mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm?";
static_assert(one_byte_forms.size() == 256 && two_byte_forms.size() == 256);

struct Operation {
  unsigned table = 0;  // 0 for one byte, 1 after 0F, 2 after 0F 38, 3 after 0F 3A; half-precision floats have 5 and 6
  uint8_t opcode = 0;
  bool is_vector = false;
  bool is_16_bit = false;
  bool is_64_bit = false;

  [[nodiscard]] char form() const {
    if (table == 0) return is_vector ? '?' : one_byte_forms[opcode];
    if (table == 1) return two_byte_forms[opcode];
    return table == 3 ? 'B' : table == 2 || table == 5 || table == 6 ? 'm' : '?';
  }
};

Operation take_operation(Cursor& in) {
  Operation operation;
  uint8_t byte = in.u8();
  for (; one_byte_forms[byte] == 'p'; byte = in.u8()) {
    operation.is_16_bit |= byte == 0x66;
    operation.is_64_bit = (byte & 0xF8U) == 0x48;
  }
  operation.is_vector = byte == 0xC4 || byte == 0xC5 || byte == 0x62;
  if (operation.is_vector) {
    const unsigned first = in.u8();
    operation.table = byte == 0xC5 ? 1 : first & (byte == 0xC4 ? 0x1FU : 7U);
    in.take(byte == 0xC5 ? 0 : byte == 0xC4 ? 1 : 2);
    byte = in.u8();
  } else if (byte == 0x0F) {
    byte = in.u8();
    operation.table = byte == 0x38 ? 2 : byte == 0x3A ? 3 : 1;
    if (operation.table > 1) byte = in.u8();
  }
  operation.opcode = byte;
  return operation;
}

struct Operand {
  unsigned reg = 0;  // or more bits of the opcode
  bool is_memory = false;
};

Operand take_operand(Cursor& in) {
  const unsigned modrm = in.u8();
  const unsigned mode = modrm >> 6U;
  if (mode != 3) {
    const unsigned base = ((modrm & 7U) == 4 ? in.u8() : modrm) & 7U;
    in.take(mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
  }
  return {modrm >> 3U & 7U, mode != 3};
}

size_t value_size(const Operation& operation, Operand operand) {
  const size_t full = operation.is_16_bit && !operation.is_64_bit ? 2 : 4;
  switch (operation.form()) {
    case 'b':
    case 'B':
    case 'r':
      return 1;
    case 'w':
      return 2;
    case 'R':
      return 4;
    case 'a':
      return 8;
    case 'z':
    case 'Z':
      return full;
    case 'v':
      return operation.is_64_bit ? 8 : full;
    case 't':
      return operand.reg < 2 ? 1 : 0;
    case 'T':
      return operand.reg < 2 ? full : 0;
    default:
      return 0;
  }
}

Flow flow_of(const Operation& operation, Operand operand) {
  if (operation.table == 1 && !operation.is_vector)
    return operation.form() == 'R' ? Flow::branch : operation.opcode == 0x0B ? Flow::halt : Flow::onward;
  if (operation.table != 0) return Flow::onward;
  switch (operation.opcode) {
    case 0x85:
      return operand.is_memory && operand.reg == 0 ? Flow::probe : Flow::onward;
    case 0xC2:
    case 0xC3:
      return Flow::leave;
    case 0xCC:
    case 0xF4:
      return Flow::halt;
    case 0xE8:
      return Flow::call;
    case 0xE9:
    case 0xEB:
      return Flow::jump;
    case 0xFF:
      return operand.reg == 2 ? Flow::call : operand.reg == 4 ? Flow::computed_jump : Flow::onward;
    default:
      return operation.form() == 'r' ? Flow::branch : Flow::onward;
  }
}

}  // namespace

std::optional<Instruction> decode_instruction(std::string_view code) {
  constexpr size_t longest_instruction = 15;
  code = code.substr(0, longest_instruction);
  Cursor in(code, ByteOrder::little);
  const Operation operation = take_operation(in);
  const char form = operation.form();
  const Operand operand = std::string_view("mBZtT").find(form) != std::string_view::npos ? take_operand(in) : Operand();
  const uint64_t value = in.integer(value_size(operation, operand));
  if (!in.ok() || form == '?' || form == 'x') return std::nullopt;
  Instruction instruction{static_cast<uint8_t>(code.size() - in.remaining()), flow_of(operation, operand)};
  if (form == 'r') instruction.distance = static_cast<int8_t>(value);
  if (form == 'R') instruction.distance = static_cast<int32_t>(value);
  return instruction;
}

}  // namespace culprit::hotspot
