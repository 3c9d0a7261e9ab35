// The man page and the shells' completions, made from the definitions of the options.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace culprit {

// `kind` is `man`, `bash`, `zsh` or `fish`.
std::string shell_file(const CLI::App& app, const std::string& kind);

}  // namespace culprit
