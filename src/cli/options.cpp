#include "cli/options.h"

#include <CLI/CLI.hpp>
#include <map>

#include "base/failure.h"
#include "base/scan.h"
#include "cli/shell_files.h"

namespace culprit {
namespace {

template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag,
                        const std::vector<std::pair<std::string, Value>>& choices,
                        const std::function<void(Value)>& choose, const std::string& help) {
  std::vector<std::string> names;
  std::ranges::transform(choices, std::back_inserter(names), &std::pair<std::string, Value>::first);
  const auto pick = [choices, choose](const std::string& name) {
    choose(std::ranges::find(choices, name, &std::pair<std::string, Value>::first)->second);
  };
  return app.add_option_function<std::string>(flag, pick, help)->check(CLI::IsMember(names))->type_name("");
}

CLI::Option* add_pid_option(CLI::App& app, const std::string& name, const std::string& help, Options& options) {
  return app
      .add_option_function<pid_t>(
          name, [&](pid_t pid) { options.pid = pid; }, help)
      ->check(CLI::Range(1, INT_MAX).description(""));
}

std::vector<CLI::Option*> add_capture_options(CLI::App& app, CaptureOptions& capture) {
  return {
      app.add_option("--duration", capture.seconds, "Take samples for this long; 9 by default, 0 for one sample")
          ->check(CLI::Range(0.0, 3600.0).description(""))
          ->type_name("SECONDS"),
      app.add_flag("--heap", capture.takes_heap,
                   "Dump a JVM's heap too, which pauses it for long and holds its secrets"),
      app.add_flag("--force", capture.is_forced, "Do not ask a JVM, but stop it briefly and read its memory"),
      app.add_flag("--locks", capture.takes_locks,
                   "Find the owners of a JVM's java.util.concurrent locks, even if that pauses it for long"),
      app.add_flag_function(
          "--record,!--no-record", [&](int64_t count) { capture.takes_recording = count > 0; },
          "Take a flight recording even if that slows a busy JVM, or take none"),
      app.add_option("--pprof", capture.pprof_url, "Ask a Go process at this address, such as http://localhost:6060")
          ->type_name("URL")};
}

void add_sysroot_option(CLI::App& app, Options& options) {
  app.add_option("--sysroot", options.sysroot, "Look here for the JDK of a core file from another machine")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
      ->type_name("DIR");
}

void add_resource_options(CLI::App& app, Options& options) {
  constexpr size_t most_jobs = 1024;
  app.add_option("-j,--jobs", options.jobs, "Threads to use; by default one per core")
      ->check(CLI::Range(size_t{1}, most_jobs).description(""))
      ->type_name("N");
  app.add_option_function<uint64_t>(
         "--memory-limit", [&](uint64_t bytes) { options.memory_limit = bytes; },
         "Past this, such as 2G, heap dumps go through temporary files; by default what is free")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
}

void add_input_options(CLI::App& app, Options& options) {
  CLI::Option* paths =
      app.add_option("PATH", options.paths, "Files, folders or archives; - for standard input")->type_name("");
  CLI::Option* pid = add_pid_option(app, "--pid", "Capture from this live process instead", options)
                         ->type_name("PID")
                         ->excludes(paths);
  std::vector<CLI::Option*> live = add_capture_options(app, options.capture);
  live.push_back(
      app.add_option("--save", options.bundle_path, "Keep what was captured in this .tar.gz")->type_name("BUNDLE"));
  for (CLI::Option* option : live) option->needs(pid)->group("With --pid");
  add_resource_options(app, options);
  app.add_option("--index", options.index_folder, "Keep an index of each heap dump here, to open it again at once")
      ->type_name("DIR");
  add_sysroot_option(app, options);
}

void add_report_options(CLI::App& app, Options& options, std::optional<OutputFormat>& format) {
  add_input_options(app, options);
  add_choice<OutputFormat>(
      app, "--format",
      {{"text", OutputFormat::text},
       {"json", OutputFormat::json},
       {"markdown", OutputFormat::markdown},
       {"html", OutputFormat::html},
       {"junit", OutputFormat::junit}},
      [&](OutputFormat chosen) { format = chosen; }, "The output format");
  app.add_option("-o,--output", options.output_path, "Write to this file; .json, .md, .html and .xml pick the format")
      ->type_name("FILE");
  add_choice<Severity>(
      app, "--fail-on", {{"warning", Severity::warning}, {"critical", Severity::critical}},
      [&](Severity chosen) { options.fail_on = chosen; }, "Exit with 1 if a finding is this severe");
  add_choice<ColorChoice>(
      app, "--color",
      {{"auto", ColorChoice::automatic}, {"always", ColorChoice::always}, {"never", ColorChoice::never}},
      [&](ColorChoice chosen) { options.color = chosen; }, "Colour; auto means on a terminal, unless NO_COLOR is set");
  app.add_flag("-q,--quiet", options.is_quiet, "Print only the first line of each alarm, and no progress");
}

CLI::Validator at_least(int least) { return CLI::Range(least, INT_MAX).description(""); }

void add_table_options(CLI::App& app, TableChoice& choice, const std::vector<std::string>& keys, Options& options) {
  app.add_option("--show", choice.keys, "Only these tables")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(keys))
      ->type_name("LIST");
  app.add_option("--limit", choice.most_rows, "Rows in each table; 10 by default, 0 for all")
      ->check(at_least(0))
      ->type_name("N");
  app.add_option("--baseline", options.baseline_paths, "Show what has changed since this evidence")
      ->allow_extra_args(false)
      ->type_name("PATH");
}

void add_time_options(CLI::App& app, TimeQuery& query, const std::string& span_meaning) {
  CLI::Option* from =
      app.add_option("--from", query.from, "Start " + span_meaning + " (90s, 10m, 2h), or at this date and time")
          ->type_name("TIME");
  app.add_option("--to", query.to, "End there")->type_name("TIME");
  app.add_option("--last", query.last, "Only this long before the end")->type_name("SPAN")->excludes(from);
}

void add_heap_options(CLI::App& app, HeapQuery& query) {
  CLI::Option* object = app.add_option("--object", query.object,
                                       "Inspect the object at this address or in this static field; shows contents")
                            ->type_name("OBJECT");
  app.add_flag("--weak", query.follows_weak, "Let its path lead through soft, weak and final references")
      ->needs(object);
  app.add_option("--class", query.class_pattern, "Only classes that match, in the histogram")
      ->type_name("REGEX")
      ->excludes(object);
  app.add_flag("--waste", query.has_exact_waste, "Read every string to count duplicates, instead of a sample")
      ->excludes(object);
}

void add_jfr_options(CLI::App& app, JfrQuery& query) {
  add_time_options(app, query.period, "this far into the recording");
  app.add_option("--thread", query.thread_pattern, "Only the events of threads whose name matches")->type_name("REGEX");
  CLI::Option* events =
      app.add_option("--events", query.event_pattern, "List the events whose type matches, with all their fields")
          ->type_name("REGEX")
          ->excludes("--show")
          ->excludes("--baseline");
  app.add_flag("--stacks", query.has_stacks,
               "Show the commonest stack of each site, and the stack of each listed event");
  app.add_flag("--secrets", query.shows_secrets,
               "List environment variables, properties, command lines and messages unmasked")
      ->needs(events);
}

void add_thread_options(CLI::App& app, ThreadQuery& query) {
  app.add_option("--name", query.name_pattern, "Only threads whose name matches")->type_name("REGEX");
  app.add_option("--frame", query.frame_pattern, "Only threads with a frame that matches")->type_name("REGEX");
  app.add_option("--state", query.states, "Only threads in these states, such as blocked,waiting")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST");
  app.add_flag("--busy", query.only_busy, "Leave out threads that are waiting for work");
  app.add_option_function<size_t>(
         "--dump", [&](size_t number) { query.dump = number; }, "Show this dump, counted from 1, instead of the latest")
      ->check(at_least(1))
      ->type_name("N");
  app.add_flag("--full-stacks", query.has_full_stacks, "Do not fold JDK and library frames");
}

OutputFormat format_by_extension(std::string_view path) {
  const std::string_view extension = after_last(path, '.');
  if (extension == "html" || extension == "htm") return OutputFormat::html;
  if (extension == "json") return OutputFormat::json;
  if (extension == "xml") return OutputFormat::junit;
  return extension == "md" || extension == "markdown" ? OutputFormat::markdown : OutputFormat::text;
}

}  // namespace

std::variant<Options, std::string> parse_arguments(std::vector<std::string> arguments) {
  Options options;
  std::optional<OutputFormat> format;
  CLI::App app("Names the root cause of a sick JVM or Go process from its dumps, logs, profiles and recordings.",
               "culprit");
  app.set_version_flag("--version", "culprit " CULPRIT_VERSION);
  app.require_subcommand(1);
  app.footer(
      "`culprit PATH...` and `culprit --pid PID` are short for `culprit diagnose`. Each command has its own --help.\n"
      "Exit status: 0 analysed, 1 --fail-on reached, 2 wrong usage, 3 no readable evidence, 4 capture failed.");
  add_report_options(*app.add_subcommand("diagnose", "Read the evidence and print the verdict"), options, format);
  CLI::App& threads =
      *app.add_subcommand("threads", "Show states, families, locks, CPU and stacks, and how they change");
  add_report_options(threads, options, format);
  add_thread_options(threads, options.thread_query);
  add_table_options(threads, options.thread_query.choice, thread_table_keys(), options);
  CLI::App& gc = *app.add_subcommand("gc", "Show the key figures, charts, causes and worst pauses of a GC log");
  add_report_options(gc, options, format);
  add_time_options(gc, options.gc_query.period, "at this uptime");
  add_table_options(gc, options.gc_query.choice, gc_table_keys(), options);
  CLI::App& heap = *app.add_subcommand("heap", "Show what fills a heap dump, and inspect its objects");
  add_report_options(heap, options, format);
  add_heap_options(heap, options.heap_query);
  add_table_options(heap, options.heap_query.choice, heap_table_keys(), options);
  CLI::App& jfr = *app.add_subcommand("jfr", "Show the hot methods, costly sites and events of a flight recording");
  add_report_options(jfr, options, format);
  add_table_options(jfr, options.jfr_query.choice, jfr_table_keys(), options);
  add_jfr_options(jfr, options.jfr_query);
  CLI::App& query = *app.add_subcommand("query", "Ask the evidence anything, in SQL");
  add_query_options(query, options.tables, options.output_path);
  add_input_options(query, options);
  CLI::App& exports =
      *app.add_subcommand("export", "Write tables for DuckDB and Spark, stacks, and a trace for Perfetto");
  add_input_options(exports, options);
  add_export_options(exports, options.tables);
  for (CLI::App* command : {&query, &exports}) command->add_flag("-q,--quiet", options.is_quiet, "Print no progress");
  CLI::App& serve = *app.add_subcommand("serve", "Explore the evidence in a browser, on this machine only");
  add_input_options(serve, options);
  serve.add_option("--port", options.port, "Listen on this port of 127.0.0.1; by default any that is free")
      ->type_name("N");
  CLI::App& capture =
      *app.add_subcommand("capture", "Save evidence from a live process or a JVM's core file as a .tar.gz");
  capture
      .add_option_function<std::string>(
          "PID",
          [&](const std::string& word) {
            const auto pid = whole_integer<pid_t>(word);
            pid > 0 ? void(options.pid = pid) : options.paths.push_back(word);
          },
          "The process, which `culprit ps` lists, or a core file")
      ->required()
      ->type_name("");
  add_sysroot_option(capture, options);
  capture.add_option("-o,--output", options.bundle_path, "The bundle; - for standard output")->type_name("BUNDLE");
  add_capture_options(capture, options.capture);
  capture.add_flag("-q,--quiet", options.is_quiet, "Print no progress");
  CLI::App& watch = *app.add_subcommand("watch", "Follow a live JVM or Go process for days, to find slow leaks");
  add_pid_option(watch, "PID", "The process; `culprit ps` lists them", options)->required()->type_name("");
  add_watch_options(watch, options.watch);
  watch.add_flag("-q,--quiet", options.is_quiet, "Print only what happens, and no figures");
  CLI::App& ps = *app.add_subcommand("ps", "List the JVM and Go processes");
  add_choice<OutputFormat>(
      ps, "--format", {{"text", OutputFormat::text}, {"json", OutputFormat::json}},
      [&](OutputFormat chosen) { format = chosen; }, "The output format");
  CLI::App& mcp = *app.add_subcommand("mcp", "Let an assistant examine evidence, through the Model Context Protocol");
  mcp.add_option("FOLDER", options.paths, "It reads only under these; by default the current one")->type_name("");
  mcp.add_flag("--secrets", options.tables.shows_secrets,
               "Show it the values in heap dumps, and mask no recorded event");
  add_resource_options(mcp, options);
  CLI::App& explain = *app.add_subcommand("explain", "Print a rule's page, or list the rules");
  explain.add_option("RULE", options.rule, "A rule's id, such as thread-leak")->type_name("");
  std::string generated;
  app.add_subcommand("generate", "Print the man page, or the completions for a shell")
      ->add_option("WHAT", generated, "One of man, bash, zsh and fish")
      ->required()
      ->check(CLI::IsMember({"man", "bash", "zsh", "fish"}))
      ->type_name("");

  if (arguments.empty())
    throw UsageError("name the files or folder to diagnose, or a process with --pid; `culprit --help` says more");
  if (arguments == std::vector<std::string>{"help"}) arguments = {"--help"};
  const auto is_named = [&](const CLI::App* command) { return command->get_name() == arguments.front(); };
  if (app.get_subcommands(is_named).empty() && !is_one_of(arguments.front(), {"-h", "--help", "--version"}))
    arguments.insert(arguments.begin(), "diagnose");
  // A folder may well be called `threads`, so only the first word can be a command.
  for (CLI::App* command : app.get_subcommands({}))
    command->disabled(!arguments.front().starts_with('-') && command->get_name() != arguments.front());
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::CallForVersion& version) {
    return std::string(version.what()) + '\n';
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (!generated.empty()) return shell_file(app, generated);
  for (const auto& [parser, command] : {std::pair(&threads, Command::threads),
                                        {&gc, Command::gc},
                                        {&heap, Command::heap},
                                        {&jfr, Command::jfr},
                                        {&query, Command::query},
                                        {&exports, Command::export_tables},
                                        {&serve, Command::serve},
                                        {&capture, Command::capture},
                                        {&watch, Command::watch},
                                        {&ps, Command::ps},
                                        {&mcp, Command::mcp},
                                        {&explain, Command::explain}}) {
    if (parser->parsed()) options.command = command;
  }
  if (options.command <= Command::serve && options.paths.empty() && !options.pid && !query.parsed())
    throw UsageError("name the files or folder to read, or a process with --pid");
  if (options.command <= Command::serve && options.bundle_path == "-")
    throw UsageError("--save needs a file; `culprit capture PID -o -` streams a bundle");
  if (options.output_path == "-") options.output_path.clear();
  options.format = format ? *format : format_by_extension(options.output_path);
  if (options.format == OutputFormat::html && options.command != Command::diagnose)
    throw UsageError("the HTML report has every section, and takes no filters; use `culprit PATH... -o report.html`");
  check_query(options.thread_query);
  check_query(options.gc_query.period);
  check_query(options.jfr_query);
  check_query(options.heap_query);
  return options;
}

}  // namespace culprit
