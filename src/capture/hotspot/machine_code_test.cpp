#include <absl/strings/escaping.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "capture/hotspot/bytecodes.h"
#include "capture/hotspot/packed_numbers.h"
#include "capture/hotspot/stop_requests.h"
#include "capture/hotspot/surroundings.h"
#include "capture/hotspot/x86.h"

namespace culprit::hotspot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string from_hex(std::string hex) {
  std::erase(hex, ' ');
  return absl::HexStringToBytes(hex);
}

// Any call of an address before the code is a trap.
std::optional<Surroundings> survey(const std::string& hex, const std::set<uint64_t>& positions, uint64_t pc) {
  constexpr uint64_t start = 1000;
  const std::string bytes = from_hex(hex);
  return surroundings_of({start, bytes, [&](uint64_t at) { return positions.contains(at); },
                          [](uint64_t target) { return target < start; }},
                         pc);
}

}  // namespace

TEST(Bytecodes, KnowsWhichParametersAreReferences) {
  EXPECT_THAT(reference_parameters("(J[DLa/L;I)La;", false, 7),
              ElementsAre(true, false, false, true, true, false, false));
  EXPECT_THAT(reference_parameters("([[La;D)V", true, 3), ElementsAre(true, false, false));
}

TEST(Bytecodes, ALocalIsAReferenceOnlyIfItIsOneOnEveryWayThere) {
  const std::string code = from_hex(
      "01 4c"       //  0  a reference into 1
      "1a 99 0008"  //  2  to 11 or on
      "01 4d"       //  6  a reference into 2
      "a7 fffa"     //  8  back to 2
      "09 3f"       // 11  a long into 0 and 1
      "b1"          // 13  return
      "4d b1");     // 14  a handler
  const auto at = [&](Bci bci) { return reference_locals(code, bci, {false, false, false}); };
  EXPECT_THAT(at(8), testing::Optional(ElementsAre(false, true, true)));
  EXPECT_THAT(at(11), testing::Optional(ElementsAre(false, true, false)));
  EXPECT_THAT(at(13), testing::Optional(ElementsAre(false, false, false)));
  EXPECT_EQ(at(15), std::nullopt);
}

TEST(Bytecodes, FollowsEveryCaseOfASwitch) {
  for (const char* choice : {"aa000000 00000018 00000001 00000002 00000019 0000001b",
                             "ab000000 00000019 00000001 00000007 0000001b 00000000"}) {
    const std::string code = from_hex(std::string(choice) + "b1 4b b1 4c b1");
    EXPECT_THAT(reference_locals(code, 26, {false, false}), testing::Optional(ElementsAre(true, false)));
    EXPECT_THAT(reference_locals(code, 28, {false, false}), testing::Optional(ElementsAre(false, true)));
  }
}

TEST(X86, KnowsTheLengthOfEachEncoding) {
  for (const char* hex : {"90", "49ba 1122334455667788", "66 c7 40 08 3412", "48 81 c4 00010000", "8b 04 25 00000000",
                          "8b 05 00000000", "41 8b 44 9a 10", "f7 c1 00010000", "f7 d9", "66 66 0f 1f 84 00 00000000",
                          "f0 83 44 24 c0 00", "c5 f8 77", "c5 fe 6f 44 24 20", "c4 e3 7d 39 c1 01",
                          "62 f1 7e 48 6f 4c 24 01", "62 f3 7d 48 1f c9 04", "66 0f 38 40 c1", "f3 48 ab"}) {
    const std::string code = from_hex(hex);
    EXPECT_EQ(decode_instruction(code + "\x90\x90"), Instruction{static_cast<uint8_t>(code.size())}) << hex;
    EXPECT_EQ(decode_instruction(code.substr(0, code.size() - 1)), std::nullopt) << hex;
  }
}

TEST(X86, FollowsJumpsAndRefusesWhatItDoesNotKnow) {
  EXPECT_EQ(decode_instruction(from_hex("7c f0")), (Instruction{2, Flow::branch, -16}));
  EXPECT_EQ(decode_instruction(from_hex("0f 83 00010000")), (Instruction{6, Flow::branch, 256}));
  EXPECT_EQ(decode_instruction(from_hex("41 ff d2")), (Instruction{3, Flow::call}));
  EXPECT_EQ(decode_instruction(from_hex("41 ff 24 02")), (Instruction{4, Flow::computed_jump}));
  EXPECT_EQ(decode_instruction(from_hex("41 85 02")), (Instruction{3, Flow::probe}));
  EXPECT_EQ(decode_instruction(from_hex("d5 10 8b c0")), std::nullopt);
}

TEST(Surroundings, FindsTheChecksBeforeInsideAndAfterALoop) {
  const std::string code =
      "74 09"         // 1000  to the first trap
      "ff c0"         // 1002  the loop
      "73 0a"         // 1004  to the second
      "7c fa"         // 1006  round again
      "74 0b c3"      // 1008  to the third, or return
      "e8 00ffffff"   // 1011
      "e8 00ffffff"   // 1016
      "e8 00ffffff";  // 1021
  const Surroundings around = survey(code, {1016, 1021, 1026}, 1002).value_or(Surroundings());
  EXPECT_TRUE(around.is_in_loop && around.has_plain_exit && around.goes_on);
  EXPECT_THAT(around.before, ElementsAre(1016));
  EXPECT_THAT(around.inside, ElementsAre(1021));
  EXPECT_THAT(around.after, testing::Contains(1026));
  EXPECT_FALSE(around.follows_entry || around.precedes_return);
}

TEST(Surroundings, ALoopThatPollsIsNone) {
  const std::string code = "ff c0  41 85 02  7c f9  c3";
  EXPECT_TRUE(survey(code, {}, 1000).value_or(Surroundings()).is_in_loop);
  const Surroundings polling = survey(code, {1002}, 1000).value_or(Surroundings());
  EXPECT_FALSE(polling.is_in_loop);
  EXPECT_THAT(polling.after, ElementsAre(1002));
  EXPECT_THAT(polling.inside, IsEmpty());
}

TEST(Surroundings, RefusesCodeThatJumpsIntoAnInstruction) { EXPECT_FALSE(survey("ff c0  7c fd  c3", {}, 1000)); }

TEST(Bytecodes, FindsLoopsAndCallsPastSwitchesAndRewrittenBytecodes) {
  const auto outline =
      outline_of(from_hex("1a"                                                    //  0  iload_0
                          "aa 0000 00000017 00000001 00000002 00000017 00000017"  //  1  tableswitch
                          "dd b4 0100"                                            // 24  fast_iaccess_0
                          "b8 0700"                                               // 28  invokestatic
                          "99 fff9"                                               // 31  ifeq 24
                          "c4 84 0100 0001"                                       // 34  wide iinc
                          "a7 fff0"                                               // 40  goto 24
                          "b9 0200 0100 b1"));                                    // 43  invokeinterface
  EXPECT_THAT(outline.value_or(Outline()).loops, ElementsAre(BytecodeLoop{24, 40}));
  EXPECT_THAT(outline.value_or(Outline()).invocations,
              ElementsAre(Invocation{28, Dispatch::fixed, 7}, Invocation{43, Dispatch::by_interface, 2}));
  EXPECT_FALSE(outline_of(from_hex("ca b1")));
  EXPECT_FALSE(outline_of(from_hex("ab 000000 00000000 ffffffff")));
}

TEST(PackedNumbers, ReadsBothEncodings) {
  const std::string bytes = from_hex("05 c8 02 04");
  PackedNumbers older(bytes, 17);
  EXPECT_EQ(older.next(), 5);
  EXPECT_EQ(older.next(), 200 + 2 * 64);
  EXPECT_EQ(older.next_signed(), 2);
  PackedNumbers newer(bytes, 21);
  EXPECT_EQ(newer.next(), 4);
  EXPECT_EQ(newer.next(), 199 + 64);
  EXPECT_EQ(newer.next_signed(), -2);
  EXPECT_TRUE(newer.ok());
  newer.next();
  EXPECT_FALSE(newer.ok());
}

TEST(PollBit, IsTakenOnlyIfAllTestsAgree) {
  EXPECT_EQ(find_poll_bit(from_hex("90 41f687 48030000 01 90 41f687 48030000 01")), (PollBit{0x348, 1}));
  EXPECT_EQ(find_poll_bit(from_hex("41f647 28 01")), (PollBit{0x28, 1}));
  EXPECT_EQ(find_poll_bit(from_hex("41f647 28 01 41f647 20 02")), std::nullopt);
  EXPECT_EQ(find_poll_bit(from_hex("90 90")), std::nullopt);
}

}  // namespace culprit::hotspot
