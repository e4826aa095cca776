//! The commands that put devices in order: a chosen few, or all of a class.

use super::{summary, table};
use crate::answer::hardware::{Ranking, compared_by_merit, ranking};
use crate::answer::{File, Session};
use crate::report::notices;
use crate::report::{Part, Report};
use crate::scenario::{Keys, Problem, Scenario};
use crate::text;
use crate::views::Command;

pub struct CompareCommand;

impl Command for CompareCommand {
    const NAME: &'static str = "compare";
    const ABOUT: &'static str = "Choose between the device and those that `compare` lists";
    type Output = Ranking;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden(typed).about_devices()
    }

    fn run(scenario: &Scenario, _: Vec<File>, session: &mut Session) -> Result<Ranking, Problem> {
        Ranking::new(compared_by_merit(scenario, session), scenario)
    }

    fn report(ranked: &Ranking, scenario: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        let mut report = summary::report(&ranked.standings, scenario)?;
        report.push(Part::Table(table::side_by_side(&ranked.standings, scenario)));
        Ok(report)
    }

    fn link(ranked: &Ranking) -> Option<&str> {
        Some(&ranked.link)
    }
}

pub struct RankCommand;

impl Command for RankCommand {
    const NAME: &'static str = "rank";
    const ABOUT: &'static str = "Rank every device, or those of `rank_class`";
    type Output = Ranking;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden(typed).about_devices()
    }

    fn run(scenario: &Scenario, _: Vec<File>, session: &mut Session) -> Result<Ranking, Problem> {
        Ranking::new(ranking(scenario, session), scenario)
    }

    fn report(ranked: &Ranking, scenario: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        let mut report = vec![Part::Paragraph(text![table::finding(&ranked.standings, scenario)])];
        report.extend(notices(&ranked.warnings));
        report.push(Part::Table(table::side_by_side(&ranked.standings, scenario)));
        Ok(report)
    }

    fn link(ranked: &Ranking) -> Option<&str> {
        Some(&ranked.link)
    }
}
