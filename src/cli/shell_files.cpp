#include "cli/shell_files.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"

namespace culprit {
namespace {

struct OptionUse {
  std::vector<std::string> names;  // `-o`, `--output`; none for a positional one
  std::string value;               // `FILE`; empty for a flag
  std::string choices;             // with spaces between them
  std::string help;
};

struct CommandUse {
  std::string name;
  std::string help;
  std::vector<OptionUse> options;
};

OptionUse use_of(const CLI::Option& option) {
  OptionUse use{.help = option.get_description()};
  for (const std::string& name : option.get_snames()) use.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) use.names.push_back("--" + name);
  // A type is like `LIST:{states,locks}`.
  const std::string type = option.get_type_name();
  use.choices = absl::StrReplaceAll(std::string(before(after(type, "{"), "}")), {{",", " "}});
  if (option.get_items_expected_max() > 0) use.value = use.names.empty() ? option.get_name() : before(type, ":");
  if (use.value.empty() && !use.choices.empty()) use.value = absl::StrReplaceAll(use.choices, {{" ", "|"}});
  return use;
}

std::vector<CommandUse> uses_of(const CLI::App& app) {
  std::vector<CommandUse> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands.push_back({command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) commands.back().options.push_back(use_of(*option));
  }
  return commands;
}

std::string roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"`", "\""}, {"\n", "\n.PP\n\\&"}});
}

std::string man_page(const CLI::App& app) {
  std::string page = fmt::format(".TH CULPRIT 1 \"\" \"culprit " CULPRIT_VERSION
                                 "\"\n.SH NAME\nculprit \\- find out why a JVM or Go process is sick\n"
                                 ".SH SYNOPSIS\n.B culprit\n[\\fICOMMAND\\fR] [\\fIOPTION\\fR...] "
                                 "[\\fIPATH\\fR...]\n.SH DESCRIPTION\n{}\n.PP\n{}\n.SH COMMANDS\n",
                                 roff(app.get_description()), roff(app.get_footer()));
  for (const CommandUse& command : uses_of(app)) {
    page += fmt::format(".SS culprit {}\n{}.\n", command.name, roff(command.help));
    for (const OptionUse& option : command.options) {
      if (std::ranges::count(option.names, "--help") > 0) continue;
      page +=
          fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}.\n", roff(joined(option.names, ", ")),
                      option.names.empty() || option.value.empty() ? "" : " ", roff(option.value), roff(option.help));
    }
  }
  return page + ".SH SEE ALSO\nThe manual in \\fIshare/doc/culprit\\fR, beside the folder of the program.\n";
}

// Without a command, the options are those of the first.
std::string bash_completion(const std::vector<CommandUse>& commands) {
  std::string names;
  std::string cases;
  for (const CommandUse& command : commands) {
    names += command.name + " ";
    const std::string pattern = &command == &commands.front() ? "*" : command.name;
    std::string own;
    std::string flags;
    for (const OptionUse& option : command.options) {
      flags += joined(option.names, " ") + " ";
      if (!option.choices.empty())
        own += fmt::format("    {}:{}) words='{}' ;;\n", pattern,
                           option.names.empty() ? command.name : option.names.back(), option.choices);
    }
    cases.insert(0, own + fmt::format("    {}:*) [[ $2 != -* ]] || words='{}' ;;\n", pattern, trim(flags)));
  }
  return fmt::format(R"(_culprit() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3 in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
  if ((COMP_CWORD == 1)) && [[ $2 != -* ]]; then mapfile -t COMPREPLY < <(compgen -f -W '{}' -- "$2"); fi
}}
complete -o default -o filenames -F _culprit culprit
)",
                     cases, trim(names));
}

std::string in_quotes(const std::string& text) { return "'" + absl::StrReplaceAll(text, {{"'", "'\\''"}}) + "'"; }

std::string zsh_completion(const std::vector<CommandUse>& commands) {
  std::string names;
  std::string cases;
  for (const CommandUse& command : commands) {
    names += " " + in_quotes(command.name + ":" + command.help);
    std::string own = fmt::format("  {}) _arguments", &command == &commands.front() ? "*" : command.name);
    std::string others = "_files";
    for (const OptionUse& option : command.options) {
      const std::string action = option.choices.empty() ? "_files" : "(" + option.choices + ")";
      if (option.names.empty()) others = action;
      const std::string help = absl::StrReplaceAll(option.help, {{"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
      for (const std::string& name : option.names)
        own += " \\\n    " +
               in_quotes(fmt::format("{}[{}]{}", name, help, option.value.empty() ? "" : ":value:" + action));
    }
    cases.insert(0, fmt::format("{} \\\n    '*:argument:{}' ;;\n", own, others));
  }
  return fmt::format(
      "#compdef culprit\nlocal -a commands=({})\n((CURRENT != 2)) || _describe command commands\ncase $words[2] "
      "in\n{}esac\n",
      names, cases);
}

std::string fish_completion(const std::vector<CommandUse>& commands) {
  std::string others;
  for (const CommandUse& command : std::span(commands).subspan(1)) others += " " + command.name;
  std::string text;
  for (const CommandUse& command : commands) {
    text +=
        fmt::format("complete -c culprit -n __fish_is_first_arg -a {} -d {}\n", command.name, in_quotes(command.help));
    const std::string condition = &command == &commands.front() ? "not __fish_seen_subcommand_from" + others
                                                                : "__fish_seen_subcommand_from " + command.name;
    for (const OptionUse& option : command.options) {
      if (option.names.empty() && option.choices.empty()) continue;
      text += fmt::format("complete -c culprit -n '{}'", condition);
      for (const std::string& name : option.names)
        text += name.size() == 2 ? " -s " + name.substr(1) : " -l " + name.substr(2);
      text += !option.choices.empty() ? fmt::format(" -x -a '{}'", option.choices) : option.value.empty() ? "" : " -r";
      text += fmt::format(" -d {}\n", in_quotes(option.help));
    }
  }
  return text;
}

}  // namespace

std::string shell_file(const CLI::App& app, const std::string& kind) {
  if (kind == "man") return man_page(app);
  return (kind == "bash" ? bash_completion : kind == "zsh" ? zsh_completion : fish_completion)(uses_of(app));
}

}  // namespace culprit
