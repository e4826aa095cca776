//! The subcommands, their options and their help, from the lists of commands and of keys.

use clap::{Arg, ArgAction, ArgMatches};
use rafter::commands::Command;
use rafter::scenario::{self, Key};
use rafter::views::model::EstimateCommand;

pub const ARGUMENTS: &str = "arguments";
pub const CHECK: &str = "check";
pub const JSON: &str = "json";
pub const MODEL_FILE: &str = "model-file";
pub const OUTPUT: &str = "output";

pub const KEYS: &str = "keys";
pub const EXPORT_GGUF: &str = "export-gguf";
pub const GGUF_ABOUT: &str = "Make a GGUF of the selected design, or else the recommended one, with random weights, for llama-bench";

const EXAMPLES: &str = "\
Examples:
  rafter estimate model=qwen3-0.6b device=raspberry-pi-5 workload=chat
  rafter search device=raspberry-pi-5 max_ms=2000 --json
  rafter estimate --model-file config.json max_ms=100 --check

Exit status: 0, or 1 when --check finds the budget missed, or 2 for bad input.";

pub fn command() -> clap::Command {
    macro_rules! subcommands {
        ($($js:ident => $command:ty,)*) => {
            [$(subcommand(<$command>::NAME, <$command>::ABOUT, <$command>::READS)),*]
        };
    }
    let gguf = subcommand(EXPORT_GGUF, GGUF_ABOUT, None);
    let output = Arg::new(OUTPUT).short('o').long(OUTPUT).value_name("FILE");
    let output = output.help("Write to this file and not to standard output");

    let mut rafter = group("rafter", env!("CARGO_PKG_DESCRIPTION"));
    let mut export = group("export", "Write a file");
    for command in rafter::for_each_command!(subcommands).into_iter().chain([gguf]) {
        match command.get_name().strip_prefix("export-").map(str::to_owned) {
            Some(format) => export = export.subcommand(command.name(format).arg(&output)),
            None => rafter = rafter.subcommand(command),
        }
    }
    let types = clap::Command::new("typescript").about("Print the JavaScript API's types");
    rafter
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(EXAMPLES)
        .subcommand(export)
        .subcommand(clap::Command::new(KEYS).about("List the scenario keys"))
        .subcommand(types.hide(true))
}

fn group(name: &'static str, about: &'static str) -> clap::Command {
    clap::Command::new(name).about(about).subcommand_required(true).arg_required_else_help(true)
}

/// The name of the command, as `Command::NAME` has it, and its options.
pub fn chosen(matches: &ArgMatches) -> (String, &ArgMatches) {
    let (name, options) = matches.subcommand().expect("a subcommand is required");
    match options.subcommand() {
        Some((format, options)) => (format!("{name}-{format}"), options),
        None => (name.to_owned(), options),
    }
}

/// Every key with its meaning, its values and its default.
pub fn keys() -> String {
    scenario::KEYS.iter().map(describe).collect::<Vec<_>>().join("\n")
}

fn describe(key: &Key) -> String {
    let unit = if key.unit.is_empty() { String::new() } else { format!(" ({})", key.unit) };
    let default =
        if key.default.is_empty() { String::new() } else { format!("; default {}", key.default) };
    let meaning = format!("{}{unit}. {}", key.label, key.help);
    format!(
        "  {}\n          {}\n          Takes {}{default}.",
        key.name,
        meaning.trim_end(),
        key.allowed()
    )
}

fn subcommand(name: &'static str, about: &'static str, reads: Option<&str>) -> clap::Command {
    let flag = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let scenario = "A link or its fragment may come first; then keys, which override it";
    let arguments = Arg::new(ARGUMENTS).num_args(1..).action(ArgAction::Append);
    let arguments = match reads {
        Some(what) => (arguments.value_name("FILE|LINK|KEY=VALUE"))
            .help(format!("FILE holds {what}; - is standard input. {scenario}")),
        None => arguments.value_name("LINK|KEY=VALUE").help(scenario),
    };
    let model_file = Arg::new(MODEL_FILE).long(MODEL_FILE).value_name("PATH");
    let check =
        flag(CHECK).help("Exit with 1 unless the model meets every limit and fits the device");
    clap::Command::new(name)
        .about(about)
        .arg(arguments)
        .args((name != EXPORT_GGUF).then(|| flag(JSON).help("Print the result as JSON")))
        .arg(model_file.help("Read the model from a config.json or a GGUF"))
        .args((name == EstimateCommand::NAME).then_some(check))
        .after_help("`rafter keys` lists the keys, and `rafter list` the profiles.")
        .after_long_help(format!("Keys:\n{}", keys()))
}
