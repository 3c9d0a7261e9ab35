// Figures and names as they read in a sentence.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace culprit {

// `20,000`
std::string format_count(size_t count);
// `1 thread`, `20,000 threads`
std::string counted(size_t count, std::string_view noun);
// The form of a verb that agrees with the count.
inline std::string_view agree(size_t count, std::string_view one, std::string_view many) {
  return count == 1 ? one : many;
}
// `850 ms`, `12 s`, `3.5 min`, `2 h`, `14 days`
std::string format_duration(double seconds);
// In the shortest unit that gives at least one event: `8.5 a second`, `50 a day`.
std::string format_rate(double per_second);
// `512 KiB`, `1.5 GiB`
std::string format_bytes(double bytes);
// `12 MiB a second`, `300 MiB a day`
std::string format_byte_rate(double per_second);
// `98%` for 0.98
std::string format_share(double share);

// Marks text from evidence as a name within a sentence. Renderers treat what lies between backticks as literal.
std::string code(std::string_view name);
// `a, b and c`; with more than `most` items, `a, b and 5 more`.
std::string listed(const std::vector<std::string>& items, size_t most = 3);
std::string joined(const std::vector<std::string>& items, std::string_view separator);
// At most `most` bytes, cut between characters and ended with `...` when it was longer.
std::string shortened(std::string_view text, size_t most);
// The same for a sentence with names marked by `code`. It gives up parts of the names before any of its own words.
std::string shortened_sentence(std::string_view sentence, size_t most);

}  // namespace culprit
