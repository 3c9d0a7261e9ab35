#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/rules/rules.h"

namespace culprit {

void check_jvm_crash(const Facts& facts, Findings& findings) {
  const VmError* crash = facts.memory().error(ErrorKind::crash);
  if (crash == nullptr) return;
  Finding& finding = findings.emplace_back();
  finding.judgement = {Severity::critical, Confidence::high};
  finding.title = "the JVM crashed with " + code(crash->quote.text);
  finding.cite(crash->quote, "the error");
  // The letter in front of the frame says whose code it is.
  std::string_view frame = crash->frame ? std::string_view(crash->frame->text) : "";
  const bool is_native = take_word(frame) == "C";
  finding.explanation =
      is_native ? "It crashed in native code outside the JVM."
                : "It crashed in its own or in compiled code, which native code or `Unsafe` may have corrupted before.";
  finding.remedy = is_native ? "Update that library, or the one that calls it. `-Xcheck:jni` finds misuse of JNI."
                             : "Update to the latest build of this JDK, and report the crash log if it happens again.";
  if (!crash->frame) return;
  finding.title += " in " + code(trim(frame));
  finding.cite(*crash->frame, "where");
  finding.blame(CulpritKind::frame, trim(frame));
}

}  // namespace culprit
