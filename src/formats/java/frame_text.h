#pragma once

#include <optional>
#include <string_view>

#include "model/stack.h"

namespace culprit {

enum class FrameSyntax : uint8_t {
  java,            // at app//com.example.Ledger.debit(Ledger.java:41), with or without `at`
  javacore,        // at com/example/Ledger.debit(Ledger.java:41(Compiled Code))
  serviceability,  // - com.example.Ledger.debit(long) @bci=14, line=41 (Interpreted frame)
  native_code,     // 0x00007f079784cf16 pthread_cond_wait + 0xc6, or Android's #00 pc 004c35c /lib.so (syscall+28)
};

std::optional<Frame> parse_frame(std::string_view text, FrameSyntax syntax, SymbolTable& symbols);

// The version of `java.base` if the frame shows it, as in `java.base@17.0.9/`.
std::string_view jdk_version_in_frame(std::string_view text);

}  // namespace culprit
