//! Turns each layer of a plot into shapes, hit regions and wishes for labels.

use super::extent;
use super::font::Font;
use super::frame::Frame;
use super::geometry::{Point, Rect, roomiest, walk};
use super::hits::{Handle, Hit};
use super::labels::{AROUND, CELL, Label, LabelPriority, Labels, Spot, cost};
use super::shape::Drawing;
use super::theme::{Colour, Palette};
use crate::report::{Bar, Cell, Ink, Layer, Mark, Patch, Plot, Side, Stroke, Symbol};

pub const REGION_OPACITY: f64 = 0.14;
/// From this radius on, a mark gets an outline.
const PROMINENT: f64 = 4.5;

pub struct Scene<'a> {
    pub shapes: Vec<Drawing>,
    pub hits: Vec<Hit>,
    pub budget: Option<Handle>,
    pub backdrop: usize,
    pub labels: Labels,
    frame: &'a Frame,
    palette: &'a Palette,
    lines_in_key: bool,
}

impl<'a> Scene<'a> {
    pub fn new(frame: &'a Frame, palette: &'a Palette, lines_in_key: bool) -> Self {
        let (shapes, hits, labels) = (Vec::new(), Vec::new(), Labels::new(frame.area));
        Self { shapes, hits, budget: None, backdrop: 0, labels, frame, palette, lines_in_key }
    }

    pub fn draw(&mut self, plot: &Plot) {
        self.frame.draw(plot, self.palette, &mut self.shapes);
        self.backdrop = self.shapes.len();
        for layer in &plot.layers {
            match layer {
                Layer::Cloud(points) => self.cloud(points),
                Layer::Line { label, ink, stroke, points } => {
                    self.line(label, *ink, *stroke, points);
                }
                Layer::Region { label, ink, outline } => self.region(label, *ink, outline),
                Layer::Marks { ink, symbol, marks, .. } => {
                    for mark in marks {
                        self.mark(mark, *ink, *symbol);
                    }
                }
                Layer::Budget { x, beyond, label, key } => {
                    self.budget(*x, *beyond, label, key.as_deref());
                }
                Layer::Level { y, label } => self.level(*y, label),
                Layer::Bars { ink, bars, .. } => bars.iter().for_each(|bar| self.bar(bar, *ink)),
                Layer::Patches { ink, opacity, patches, .. } => {
                    self.patches(patches, self.palette.ink(*ink).faded(*opacity));
                }
                Layer::Map { cells, .. } => self.map(cells),
            }
        }
    }

    fn pixels(&self, points: &[(f64, f64)]) -> Vec<Point> {
        points.iter().map(|&point| self.frame.point(point)).collect()
    }

    fn label(
        &mut self,
        text: &str,
        font: Font,
        ink: Ink,
        rank: LabelPriority,
        spots: Vec<Spot>,
        subject: Vec<Point>,
    ) {
        if !(text.is_empty()
            || spots.is_empty()
            || rank == LabelPriority::Series && self.lines_in_key)
        {
            let colour = self.palette.ink(ink);
            self.labels.want(Label { text: text.to_owned(), font, colour, rank, subject, spots });
        }
    }

    /// Draws a path, and returns evenly spaced points along it.
    fn stroke(&mut self, path: Vec<Point>, stroke: Stroke, ink: Ink) -> Vec<Point> {
        let steps = walk(&path, CELL);
        for &at in &steps {
            self.labels.avoid_point(at, cost::LINE);
        }
        if self.labels.on_colour {
            self.shapes.push(Drawing::Path(path.clone(), 4.0, self.palette.surface.faded(0.8)));
        }
        self.shapes.extend(Drawing::stroke(path, stroke, self.palette.ink(ink)));
        steps
    }

    fn cloud(&mut self, points: &[(f64, f64)]) {
        for at in self.pixels(points).into_iter().filter(|&at| self.frame.area.contains(at)) {
            // At this size a square looks like a disc, and a canvas fills it several times faster.
            self.shapes.push(Drawing::Rect(Rect::around(at, 2.3, 2.3), self.palette.cloud));
            self.labels.avoid_point(at, cost::CLOUD);
        }
    }

    fn line(&mut self, label: &str, ink: Ink, stroke: Stroke, points: &[(f64, f64)]) {
        let mut steps = Vec::new();
        for run in self.frame.area.grown(0.01).clip_path(&self.pixels(points)) {
            steps.extend(self.stroke(run, stroke, ink));
        }
        let Some(&end) = steps.last() else { return };
        let mut spots = vec![Spot { gap: 8.0, ..Spot::beside(end, (1.0, 0.0)) }];
        for share in [0.6, 0.8, 0.4, 0.99, 0.2, 0.05] {
            let at = steps[(steps.len() as f64 * share) as usize];
            spots.extend(AROUND[2..].iter().rev().map(|&towards| Spot::beside(at, towards)));
        }
        self.label(label, Font::LABEL, ink, LabelPriority::Series, spots, steps);
    }

    fn region(&mut self, label: &str, ink: Ink, outline: &[(f64, f64)]) {
        let mut outline = self.pixels(outline);
        outline.retain(|(x, y)| !(x + y).is_nan());
        let outline = self.frame.area.clip_polygon(outline);
        if outline.len() < 3 {
            return;
        }
        let spots = roomiest(&outline).into_iter().map(|at| Spot::beside(at, (0.0, 0.0)));
        self.label(label, Font::LABEL, ink, LabelPriority::Series, spots.collect(), Vec::new());
        self.shapes.push(Drawing::Polygon(outline, self.palette.ink(ink).faded(REGION_OPACITY)));
    }

    fn mark(&mut self, mark: &Mark, ink: Ink, symbol: Symbol) {
        let at = self.frame.point((mark.x, mark.y));
        if !self.frame.area.grown(0.5).contains(at) {
            return;
        }
        let radius = if mark.radius > 0.0 { mark.radius.min(40.0) } else { 3.0 };
        let (surface, prominent) = (self.palette.surface, radius >= PROMINENT);
        // A large dot lets what it covers show through.
        let opacity = if prominent && symbol == Symbol::Dot { 0.8 } else { 1.0 };
        if prominent || self.labels.on_colour {
            let outline = if opacity < 1.0 && !self.labels.on_colour { 0.5 } else { 1.0 };
            self.shapes.push(Drawing::symbol(symbol, at, radius + 1.2, surface.faded(outline)));
        }
        self.shapes.push(Drawing::symbol(symbol, at, radius, self.palette.ink(ink).faded(opacity)));
        if symbol == Symbol::Ring {
            self.shapes.push(Drawing::hole(at, radius, surface));
        }
        self.labels.avoid(Rect::around(at, 1.5 * radius, 1.5 * radius), cost::MARK);
        self.hits.extend(Hit::point(at, radius, &mark.tip, mark.action.as_ref()));

        if !mark.label.is_empty() {
            let ring = |gap| AROUND.map(|towards| Spot { from: at, towards, radius, gap });
            let spots = [5.0, 16.0, 32.0].map(ring).concat();
            let singled_out = radius >= 5.5 && matches!(symbol, Symbol::Ring | Symbol::Diamond);
            let (font, rank) = if singled_out {
                (Font::STRONG, LabelPriority::Prominent)
            } else {
                (Font::LABEL, LabelPriority::Minor)
            };
            self.label(&mark.label, font, ink, rank, spots, vec![at]);
        }
    }

    fn budget(&mut self, value: f64, beyond: Side, label: &str, key: Option<&str>) {
        let area @ Rect { top, bottom, .. } = self.frame.area;
        let x = self.frame.x.pixel(value);
        if key.is_some() {
            self.backdrop = self.shapes.len();
        }
        if !x.is_nan() {
            let edge = x.clamp(area.left, area.right);
            let shaded = match beyond {
                Side::Left => Rect { right: edge, ..area },
                Side::Right => Rect { left: edge, ..area },
            };
            self.shapes.push(Drawing::Rect(shaded, self.palette.shade));
            self.labels.shaded.push(shaded);
        }
        if !self.frame.area.grown(0.5).contains((x, top)) {
            return;
        }
        self.stroke(vec![(x, top), (x, bottom)], Stroke::Dashed, Ink::Muted);
        let at = (x, top + 10.0);
        let mut label = label.to_owned();
        if let Some(key) = key {
            label += " (drag)";
            self.budget = Some(Handle::new(key, x, (top, bottom), self.frame.x));
            self.grip(at);
        }
        let spot = |towards| Spot { radius: 4.0, ..Spot::beside(at, towards) };
        let mut spots = vec![spot((1.0, 0.0)), spot((-1.0, 0.0))];
        // In a narrow frame neither side may be wide enough.
        spots.extend([Spot::beside((x, top + 18.0), (0.0, 1.0))]);
        spots.extend([1.0, -1.0].map(|side| Spot::beside((x, bottom - 10.0), (side, 0.0))));
        self.label(&label, Font::LABEL, Ink::Text, LabelPriority::Limit, spots, Vec::new());
    }

    fn grip(&mut self, (x, y): Point) {
        self.shapes.push(Drawing::Rect(Rect::around((x, y), 9.0, 20.0), self.palette.muted));
        for ridge in [x - 1.5, x + 1.5] {
            self.shapes
                .push(Drawing::Rect(Rect::around((ridge, y), 1.0, 10.0), self.palette.surface));
        }
    }

    fn level(&mut self, value: f64, label: &str) {
        let Rect { left, right, .. } = self.frame.area;
        let y = self.frame.y.pixel(value);
        if !self.frame.area.grown(0.5).contains((left, y)) {
            return;
        }
        self.stroke(vec![(left, y), (right, y)], Stroke::Dashed, Ink::Muted);
        let places = [(left, 1.0), (right, -1.0), (left.midpoint(right), 0.0)];
        let spots =
            [-1.0, 1.0].map(|down| places.map(|(x, way)| Spot::beside((x, y), (way, down))));
        self.label(label, Font::LABEL, Ink::Text, LabelPriority::Limit, spots.concat(), Vec::new());
    }

    fn bar(&mut self, bar: &Bar, ink: Ink) {
        let thickness =
            ((self.frame.y.pixel(1.0) - self.frame.y.pixel(0.0)).abs() * 0.64).min(22.0);
        let ((start, y), end) = (self.frame.point((bar.x.0, bar.y)), self.frame.x.pixel(bar.x.1));
        let whole = Rect::between((start, y - thickness / 2.0), (end, y + thickness / 2.0));
        let visible = self.frame.area.overlap(whole).filter(|_| !(start + end + y).is_nan());
        let Some(rect) = visible else { return };
        // A hairline parts stacked bars, and the shortest one still shows.
        let right = (rect.right - 1.0).max(rect.left + 1.0);
        self.shapes.push(Drawing::Rect(Rect { right, ..rect }, self.palette.ink(ink)));
        self.labels.avoid(rect, cost::MARK);
        self.hits.extend(Hit::area(rect, &bar.tip, None));
        let spots = vec![
            Spot::beside((rect.right, y), (1.0, 0.0)),
            Spot::beside((rect.right, y), (-1.0, 0.0)),
        ];
        self.label(&bar.label, Font::LABEL, Ink::Text, LabelPriority::OfBar, spots, Vec::new());
    }

    fn patches(&mut self, patches: &[Patch], colour: Colour) {
        for Patch { x, y, tip } in patches {
            let [from, to] = [(x.0, y.0), (x.1, y.1)].map(|at| self.frame.point(at));
            if let Some(rect) = self.frame.area.overlap(Rect::between(from, to)) {
                self.shapes.push(Drawing::Rect(rect, colour));
                self.hits.extend(Hit::area(rect, tip, None));
            }
        }
    }

    fn map(&mut self, cells: &[Cell]) {
        self.labels.on_colour = true;
        let (low, high) = extent::of_cells(cells).unwrap_or_default();
        let colour = |value: f64| Colour::ramp((value - low) / (high - low).max(f64::MIN_POSITIVE));
        for cell in cells {
            let corners =
                [(cell.x.0, cell.y.0), (cell.x.1, cell.y.1)].map(|at| self.frame.point(at));
            let whole = Rect::between(corners[0], corners[1]);
            let Some(rect) = self
                .frame
                .area
                .overlap(whole)
                .filter(|_| whole.width() > 0.0 && whole.height() > 0.0)
            else {
                continue;
            };
            // Neighbours overlap a little, or antialiasing leaves seams between them.
            self.shapes
                .push(Drawing::Rect(rect.grown(0.5), cell.value.map_or(self.palette.grid, colour)));
            self.hits.extend(Hit::area(rect, &cell.tip, cell.action.as_ref()));
        }
    }
}
