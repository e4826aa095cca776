//! Direct labels: each goes where it covers least, never on another and never out of the frame.

use std::ops::Range;

use super::font::Font;
use super::geometry::{Point, Rect, along, distance, walk};
use super::shape::{Align, Drawing};
use super::theme::{Colour, Palette};

const HEIGHT: f64 = 14.0;
/// The side of a square in the record of what is drawn where.
pub const CELL: f64 = 3.0;
/// A label that would cover more than this is left out; its mark's tip still names it.
const MOST_COVERED: f64 = 24.0;
/// What it costs to name a mark from the other side of a budget line, which misreports it.
const ACROSS_BUDGET: f64 = 60.0;
/// From this distance on, a line leads from a label to its mark.
const LEADER_FROM: f64 = 9.0;

/// What it costs to cover one cell of something.
pub mod cost {
    pub const CLOUD: f32 = 0.12;
    pub const LINE: f32 = 1.5;
    pub const MARK: f32 = 4.0;
}

/// Directions from a point, in order of preference.
pub const AROUND: [Point; 8] = [
    (1.0, 0.0),
    (-1.0, 0.0),
    (1.0, -1.0),
    (-1.0, 1.0),
    (1.0, 1.0),
    (-1.0, -1.0),
    (0.0, -1.0),
    (0.0, 1.0),
];

/// Which labels choose first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LabelPriority {
    /// A bar's value, which has no other place to go.
    OfBar,
    Limit,
    Prominent,
    /// The name of a line or region, which moves to the key if it finds no room.
    Series,
    Minor,
}

/// A place for a label: in a direction from a point, a gap beyond its radius.
#[derive(Clone, Copy)]
pub struct Spot {
    pub from: Point,
    pub towards: Point,
    pub radius: f64,
    pub gap: f64,
}

pub struct Label {
    pub text: String,
    pub font: Font,
    pub colour: Colour,
    pub rank: LabelPriority,
    /// The mark that it names, or points along the line.
    pub subject: Vec<Point>,
    /// The best first.
    pub spots: Vec<Spot>,
}

pub struct Labels {
    /// Those of larger marks first.
    wanted: Vec<Label>,
    /// Whether the whole frame is coloured, so that every label needs a backing.
    pub on_colour: bool,
    /// What lies beyond each limit.
    pub shaded: Vec<Rect>,
    area: Rect,
    columns: usize,
    covered: Vec<f32>,
}

impl Spot {
    pub fn beside(from: Point, towards: Point) -> Self {
        Self { from, towards, radius: 0.0, gap: 6.0 }
    }

    fn rect(self, width: f64) -> Rect {
        let (right, down) = self.towards;
        let reach = (self.radius + self.gap) / right.hypot(down).max(1.0);
        let x = self.from.0 + right * (reach + width / 2.0);
        Rect::around((x, self.from.1 + down * (reach + HEIGHT / 2.0)), width, HEIGHT)
    }
}

impl Labels {
    pub fn new(area: Rect) -> Self {
        let [columns, rows] = [area.width(), area.height()].map(|side| (side / CELL) as usize + 1);
        let covered = vec![0.0; columns * rows];
        Self { wanted: Vec::new(), on_colour: false, shaded: Vec::new(), area, columns, covered }
    }

    pub fn want(&mut self, label: Label) {
        let radius = |label: &Label| label.spots.first().map_or(0.0, |spot| spot.radius);
        let place = self.wanted.partition_point(|other| radius(other) >= radius(&label));
        self.wanted.insert(place, label);
    }

    /// Records that something is drawn here.
    pub fn avoid(&mut self, rect: Rect, cost: f32) {
        for row in self.rows(rect) {
            self.covered[row].iter_mut().for_each(|cell| *cell = cell.max(cost));
        }
    }

    pub fn avoid_point(&mut self, at: Point, cost: f32) {
        let (column, row) = self.cell(at);
        let cell = &mut self.covered[row * self.columns + column];
        *cell = cell.max(cost);
    }

    /// Writes the labels that find room, and gives up with `false` if a series' does not.
    pub fn place(self, palette: &Palette, shapes: &mut Vec<Drawing>) -> bool {
        let mut taken = Vec::new();
        for rank in [
            LabelPriority::OfBar,
            LabelPriority::Limit,
            LabelPriority::Prominent,
            LabelPriority::Series,
            LabelPriority::Minor,
        ] {
            for label in self.wanted.iter().filter(|label| label.rank == rank) {
                let Some((text, spot, rect)) = self.wording(label, &taken) else {
                    if rank == LabelPriority::Series {
                        return false;
                    }
                    continue;
                };
                if spot.gap >= LEADER_FROM {
                    shapes.push(leader(spot, rect, label.colour));
                    taken.push(Rect::between(spot.from, rect.nearest(spot.from)));
                }
                if self.on_colour || self.cost(rect) >= f64::from(cost::LINE) {
                    shapes.push(Drawing::Rect(rect.grown(1.0), palette.surface.faded(0.85)));
                    if self.is_shaded(rect.centre()) {
                        shapes.push(Drawing::Rect(rect.grown(1.0), palette.shade));
                    }
                }
                shapes.push(Drawing::text(
                    &text,
                    rect.centre(),
                    Align::Centre,
                    label.font,
                    label.colour,
                ));
                taken.push(rect.grown(2.0));
            }
        }
        true
    }

    /// The label whole or, if only that keeps it on its own side of the budget line, its first word.
    fn wording(&self, label: &Label, taken: &[Rect]) -> Option<(String, Spot, Rect)> {
        let placed = |text: &str| {
            let text = label.font.fit(text, self.area.width() * 0.8);
            let (spot, rect) = self.best_spot(label, label.font.width(&text), taken)?;
            Some((text, spot, rect))
        };
        let is_across = |it: &(String, Spot, Rect)| self.is_across(label, it.1, it.2);
        let whole = placed(&label.text)?;
        let brief = label.text.split(' ').next().filter(|_| is_across(&whole)).and_then(placed);
        Some(brief.filter(|it| !is_across(it)).unwrap_or(whole))
    }

    fn is_across(&self, label: &Label, spot: Spot, rect: Rect) -> bool {
        label.rank == LabelPriority::Prominent
            && self.is_shaded(spot.from) != self.is_shaded(rect.centre())
    }

    fn best_spot(&self, label: &Label, width: f64, taken: &[Rect]) -> Option<(Spot, Rect)> {
        let must_show = !matches!(label.rank, LabelPriority::Series | LabelPriority::Minor);
        // A limit's label keeps to its usual place, so that it holds still during a drag.
        let reluctance = if label.rank == LabelPriority::Limit { 6.0 } else { 0.3 };
        let mut best = None;
        let mut least = f64::INFINITY;
        for (order, &spot) in label.spots.iter().enumerate() {
            // A later spot costs at least its reluctance.
            if reluctance * order as f64 >= least {
                break;
            }
            let rect = spot.rect(width);
            if !self.area.encloses(rect) || taken.iter().any(|other| other.overlap(rect).is_some())
            {
                continue;
            }
            let way = [spot.from, rect.nearest(spot.from)];
            if spot.gap >= LEADER_FROM
                && taken.iter().any(|other| !other.clip_path(&way).is_empty())
            {
                continue;
            }
            let lead = walk(&way, CELL)
                .into_iter()
                .filter(|&at| distance(spot.from, at) > spot.radius + CELL);
            let covered =
                self.cost(rect) + lead.map(|at| self.cost(Rect::around(at, 0.0, 0.0))).sum::<f64>();
            // What lies just beside a label could be mistaken for its subject.
            let mut cost = covered + 0.04 * self.cost(rect.grown(6.0)) + reluctance * order as f64;
            if self.is_across(label, spot, rect) {
                cost += ACROSS_BUDGET;
            }
            let is_clear = || spot.gap >= LEADER_FROM || !self.is_ambiguous(label, rect);
            if cost < least && (must_show || covered <= MOST_COVERED && is_clear()) {
                (best, least) = (Some((spot, rect)), cost);
            }
        }
        best
    }

    /// Whether another named mark, or another named line, is about as near as the label's own.
    fn is_ambiguous(&self, label: &Label, rect: Rect) -> bool {
        let away = |label: &Label| {
            let distances =
                label.subject.iter().step_by(2).map(|&at| distance(at, rect.nearest(at)));
            distances.fold(f64::INFINITY, f64::min)
        };
        // Lines of one colour are the pieces of one, as in a roof.
        let is_rival = |other: &&Label| match (label.rank, other.rank) {
            (LabelPriority::Series, LabelPriority::Series) => other.colour != label.colour,
            (LabelPriority::Series, _) | (_, LabelPriority::Series) => false,
            _ => other.text != label.text,
        };
        let own = away(label);
        own.is_finite() && self.wanted.iter().filter(is_rival).any(|it| away(it) < own + CELL)
    }

    fn is_shaded(&self, at: Point) -> bool {
        self.shaded.iter().any(|shade| shade.contains(at))
    }

    fn cost(&self, rect: Rect) -> f64 {
        self.rows(rect).map(|row| f64::from(self.covered[row].iter().sum::<f32>())).sum()
    }

    /// The cells that a rectangle touches, one row at a time.
    fn rows(&self, rect: Rect) -> impl Iterator<Item = Range<usize>> + use<> {
        let (first, last) =
            (self.cell((rect.left, rect.top)), self.cell((rect.right, rect.bottom)));
        let columns = self.columns;
        (first.1..=last.1)
            .map(move |row| row * columns + first.0..row * columns + last.0.max(first.0) + 1)
    }

    fn cell(&self, at: Point) -> (usize, usize) {
        let (x, y) = self.area.nearest(at);
        (((x - self.area.left) / CELL) as usize, ((y - self.area.top) / CELL) as usize)
    }
}

fn leader(spot: Spot, label: Rect, colour: Colour) -> Drawing {
    let (from, to) = (spot.from, label.grown(1.0).nearest(spot.from));
    let edge = along(from, to, (spot.radius + 1.0) / distance(from, to));
    Drawing::Path(vec![edge, to], 0.8, colour)
}
