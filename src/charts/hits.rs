//! What answers to the pointer and the arrow keys.

use super::Chart;
use super::geometry::{Point, Rect, distance};
use super::ruler::Ruler;
use crate::report::{Action, rounded};

/// A mark, bar or cell, by its centre in CSS pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub x: f64,
    pub y: f64,
    pub radius: f64,
    pub tip: String,
    pub action: Option<Action>,
    area: Option<Rect>,
}

/// The budget line, which sets `key` when it is dragged.
#[derive(Clone, Debug, PartialEq)]
pub struct Handle {
    pub key: String,
    pub x: f64,
    pub top: f64,
    pub bottom: f64,
    ruler: Ruler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Hit {
    /// `None` if there is nothing to say or do.
    pub(super) fn point(
        (x, y): Point,
        radius: f64,
        tip: &str,
        action: Option<&Action>,
    ) -> Option<Self> {
        let (tip, action) = (tip.to_owned(), action.cloned());
        (!tip.is_empty() || action.is_some()).then_some(Self {
            x,
            y,
            radius,
            tip,
            action,
            area: None,
        })
    }

    pub(super) fn area(rect: Rect, tip: &str, action: Option<&Action>) -> Option<Self> {
        let hit = Self::point(rect.centre(), rect.width().min(rect.height()) / 2.0, tip, action)?;
        Some(Self { area: Some(rect), ..hit })
    }

    /// How far a point is from the edge; 0 inside.
    fn gap(&self, to: Point) -> f64 {
        match self.area {
            Some(rect) => distance(rect.nearest(to), to),
            None => (distance((self.x, self.y), to) - self.radius).max(0.0),
        }
    }
}

impl Handle {
    pub(super) fn new(key: &str, x: f64, (top, bottom): (f64, f64), ruler: Ruler) -> Self {
        Self { key: key.to_owned(), x, top, bottom, ruler }
    }

    /// The nearest pixel that the line can be dragged to.
    pub fn within(&self, x: f64) -> f64 {
        x.max(self.ruler.from).min(self.ruler.to)
    }

    /// The budget with the line at this pixel: within the axis, to three significant figures.
    pub fn value_at(&self, x: f64) -> f64 {
        rounded(self.ruler.value(x))
    }
}

impl Chart {
    /// The hit nearest to a pixel, if its edge is within `reach`.
    pub fn hit_at(&self, x: f64, y: f64, reach: f64) -> Option<usize> {
        self.least(|_, hit| {
            let gap = hit.gap((x, y));
            // A mark wins over the cell beneath it, and of two that overlap the nearer centre does.
            let handicap =
                if hit.area.is_some() { 3.0 } else { 0.01 * distance((hit.x, hit.y), (x, y)) };
            (gap <= reach).then_some((gap + handicap, 0.0, 0.0))
        })
    }

    /// The hit that an arrow key leads to: from nowhere the most prominent, at an end the same one.
    ///
    /// Marks are visited in order along the axis, so that every one can be reached. Cells and bars
    /// keep to their row or column while it lasts.
    pub fn step(&self, from: Option<usize>, direction: Direction) -> Option<usize> {
        let Some((start, origin)) = from.and_then(|at| Some((at, self.hits.get(at)?))) else {
            return self.least(|_, hit| {
                Some((if hit.area.is_some() { 0.0 } else { -hit.radius }, 0.0, 0.0))
            });
        };
        let offset = |at: usize, hit: &Hit| {
            let (right, down, later) =
                (hit.x - origin.x, hit.y - origin.y, at as f64 - start as f64);
            match direction {
                Direction::Right => (right, down, later),
                Direction::Left => (-right, -down, -later),
                Direction::Down => (down, right, later),
                Direction::Up => (-down, -right, -later),
            }
        };
        let ahead = |at, hit: &Hit| Some(offset(at, hit)).filter(|&by| by > (0.0, 0.0, 0.0));
        let in_line = |at, hit: &Hit| ahead(at, hit).filter(|by| by.1.abs() < 0.01);
        let in_row = origin.area.and_then(|_| self.least(in_line));
        in_row.or_else(|| self.least(ahead)).or(from)
    }

    /// The first hit with the least score, among those that have one.
    fn least(&self, score: impl Fn(usize, &Hit) -> Option<(f64, f64, f64)>) -> Option<usize> {
        let scored =
            self.hits.iter().enumerate().filter_map(|(at, hit)| Some((score(at, hit)?, at)));
        scored.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|(_, at)| at)
    }
}
