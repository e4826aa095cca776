//! The command line: arguments become a scenario, and a command's result becomes text.

mod arguments;
mod interface;
mod typescript;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::ArgMatches;
use rafter::answer::{self, Session};
use rafter::commands::Command;
use rafter::export;
use rafter::report::{bytes, millis};
use rafter::scenario::{Problem, Scenario};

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
    print(&if name == interface::KEYS { interface::keys() } else { typescript::declarations() })?;
    Ok(ExitCode::SUCCESS)
}

fn run<C: Command>(options: &ArgMatches) -> Result<ExitCode, Problem> {
    let arguments::Input { scenario, overrides, files } = arguments::read(options, C::READS)?;
    let session = &mut Session::default();
    let output = C::run(&scenario, files, session)?;
    if options.get_flag(interface::JSON) {
        print(&serde_json::to_string_pretty(&output).map_err(Problem::general)?)?;
    } else if let Some(file) = C::file(&output) {
        warn(&file.warnings);
        print(&file.text)?;
    } else {
        print(&export::terminal(&C::report(&output, &scenario, session)?))?;
        if C::NAME != interface::LIST {
            let link = C::new_link(&output).map_or_else(|| scenario.link(), str::to_owned);
            print(&format!("\nLink: #{link}"))?;
        }
    }
    if let Ok(Some(true)) = options.try_get_one(interface::CHECK) {
        return check(&scenario, overrides.get("max_gb").is_some());
    }
    Ok(ExitCode::SUCCESS)
}

/// Every link holds `max_gb` for the search, so it limits a model only when it is an argument.
fn check(scenario: &Scenario, limit_memory: bool) -> Result<ExitCode, Problem> {
    let answer::Estimate { budget, memory, .. } = answer::estimate(scenario)?;
    if budget.ms > budget.max_ms {
        tell("over budget", &format!("{} against max_ms={}", millis(budget.ms), budget.max_ms));
    }
    if !memory.fits {
        tell("over budget", "the model does not fit in the device's usable memory");
    }
    let most = scenario.budget.memory;
    let too_large = limit_memory && memory.total_bytes > most.0;
    if too_large {
        tell("over budget", &format!("{} against max_gb={}", bytes(memory.total_bytes), most.gb()));
    }
    Ok(if budget.met && !too_large { ExitCode::SUCCESS } else { ExitCode::from(BUDGET_MISSED) })
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<(), Problem> {
    match writeln!(io::stdout(), "{}", text.trim_end_matches('\n')) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::general(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        tell("warning", warning);
    }
}

/// Messages quote links and files, whose control characters must not reach the terminal.
fn tell(kind: &str, message: &str) {
    _ = writeln!(io::stderr(), "{kind}: {}", message.replace(char::is_control, " "));
}
