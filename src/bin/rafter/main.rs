//! The command line: arguments become a scenario, and a command's result becomes text.

mod arguments;
mod interface;
mod output;
mod progress;
mod typescript;
mod unused;

use std::process::ExitCode;

use clap::ArgMatches;
use rafter::answer::{self, Session};
use rafter::commands::Command;
use rafter::export;
use rafter::scenario::{Keys, Problem, Scenario};
use rafter::views::handover::ExportReportCommand;

use output::{print, tell};

const BUDGET_MISSED: u8 = 1;
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let matches = interface::command().get_matches();
    let (name, options) = interface::chosen(&matches);
    dispatch(&name, options).unwrap_or_else(|problem| {
        tell("error", &problem.to_string());
        ExitCode::from(BAD_INPUT)
    })
}

fn dispatch(name: &str, options: &ArgMatches) -> Result<ExitCode, Problem> {
    macro_rules! run_named {
        ($($js:ident => $command:ty,)*) => {$(
            if name == <$command>::NAME {
                return run::<$command>(options);
            }
        )*};
    }
    rafter::for_each_command!(run_named);
    match name {
        interface::EXPORT_GGUF => export_gguf(options)?,
        interface::KEYS => print(&interface::keys())?,
        _ => print(&typescript::declarations())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn run<C: Command>(options: &ArgMatches) -> Result<ExitCode, Problem> {
    let arguments::Input { mut scenario, files, overrides } =
        arguments::read(options, C::READS.is_some(), C::inputs)?;
    if C::NAME == ExportReportCommand::NAME {
        arguments::complete_report(options, &mut scenario.keys);
    }
    for warning in unused::warnings(C::NAME, &overrides, &scenario) {
        tell("warning", &warning);
    }
    let mut session = progress::session(C::NAME);
    let output = C::overridden(C::run(&scenario, files, &mut session)?, &overrides)?;
    session.stop_listening();
    let path = output::path(options)?;
    if options.get_flag(interface::JSON) {
        let json = output::json(&output)?;
        output::write(path, |out| writeln!(out, "{json}"))?;
    } else if let Some(file) = C::file(&output) {
        output::warn(&file.warnings);
        output::write(path, |out| out.write_all(file.text.as_bytes()))?;
    } else if let Some(folder) = C::folder(&output) {
        output::warn(&folder.warnings);
        let (name, zip) = folder.zipped();
        output::write_binary(path, (name, zip.len() as u64), |out| out.write_all(&zip))?;
    } else {
        print(&export::terminal(&C::report(&output, &scenario, &mut session)?))?;
        if let Some(link) = C::link(&output) {
            print(&format!("\nLink: #{link}"))?;
        }
    }
    if let Ok(Some(true)) = options.try_get_one(interface::CHECK) {
        return check(&scenario);
    }
    Ok(ExitCode::SUCCESS)
}

/// No `Command`, because its result is gigabytes to stream and no text.
fn export_gguf(options: &ArgMatches) -> Result<(), Problem> {
    let scenario = arguments::read(options, false, Keys::overridden)?.scenario;
    let gguf = answer::model::gguf(&scenario, &mut Session::default())?;
    let file = (gguf.file_name(), gguf.bytes());
    output::write_binary(output::path(options)?, file, |out| gguf.write(out))
}

fn check(scenario: &Scenario) -> Result<ExitCode, Problem> {
    let answer::Estimate { budget, judgement, obstacle, .. } = answer::estimate(scenario)?;
    if let Some(obstacle) = obstacle {
        tell(if judgement.runs { "over budget" } else { "cannot run" }, &obstacle);
    }
    for check in budget.broken().filter(|_| judgement.has_speed()) {
        let reached = answer::limits::figure(check.limit.on, check.reached);
        tell("over budget", &format!("{reached} against {}={}", check.key, check.allowed));
    }
    Ok(if judgement.passes() { ExitCode::SUCCESS } else { ExitCode::from(BUDGET_MISSED) })
}
