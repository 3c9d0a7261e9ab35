#include "diagnosis/chains.h"

#include "testing/examined.h"

namespace culprit {
namespace {

Finding finding_about(std::string_view rule, Severity severity, uint64_t explains, uint64_t depends_on) {
  return {
      .rule = rule, .judgement = {severity}, .explains = {ThreadKey{explains}}, .depends_on = {ThreadKey{depends_on}}};
}

}  // namespace

TEST(Chains, TheCauseOfTheWorstEffectComesFirst) {
  Findings findings{finding_about("other", Severity::warning, 7, 8), finding_about("effect", Severity::critical, 2, 1),
                    finding_about("cause", Severity::info, 1, 9)};
  link_and_rank(findings);
  EXPECT_EQ(std::tuple(findings[0].rule, findings[1].rule, findings[2].rule), std::tuple("cause", "effect", "other"));
  EXPECT_EQ(findings[1].caused_by, 0U);
  EXPECT_EQ(findings[0].judgement.severity, Severity::critical);
}

TEST(Chains, AreNeverCircularOrLongerThanFive) {
  Findings findings;
  for (uint64_t number = 0; number < 8; ++number)
    findings.push_back(finding_about("rule", Severity::warning, number, (number + 1) % 8));
  link_and_rank(findings);
  size_t length = 0;
  for (size_t position = 0; position < findings.size(); ++position) {
    length = findings[position].caused_by ? length + 1 : 1;
    EXPECT_LE(length, 5U);
    EXPECT_LT(findings[position].caused_by, std::optional(position));
  }
}

}  // namespace culprit
