//! Rectangles, clipping and dashes, which plotters' backends leave to their caller.

pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), right: a.0.max(b.0), bottom: a.1.max(b.1) }
    }

    pub fn around((x, y): Point, width: f64, height: f64) -> Self {
        Self::between((x - width / 2.0, y - height / 2.0), (x + width / 2.0, y + height / 2.0))
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn grown(self, by: f64) -> Self {
        Self::around(self.centre(), self.width() + 2.0 * by, self.height() + 2.0 * by)
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    pub fn encloses(self, other: Self) -> bool {
        self.contains((other.left, other.top)) && self.contains((other.right, other.bottom))
    }

    /// The point of the rectangle that is nearest to this one.
    pub fn nearest(self, (x, y): Point) -> Point {
        (x.max(self.left).min(self.right), y.max(self.top).min(self.bottom))
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (left, right) = (self.left.max(other.left), self.right.min(other.right));
        let (top, bottom) = (self.top.max(other.top), self.bottom.min(other.bottom));
        (left <= right && top <= bottom).then_some(Self { left, top, right, bottom })
    }

    /// The runs of a path that lie inside. A point that is not a number breaks the path.
    pub fn clip_path(self, path: &[Point]) -> Vec<Vec<Point>> {
        let mut runs: Vec<Vec<Point>> = Vec::new();
        for (from, to) in path.windows(2).filter_map(|ends| self.clip_segment(ends[0], ends[1])) {
            match runs.last_mut() {
                Some(run) if run.last() == Some(&from) => run.push(to),
                _ => runs.push(vec![from, to]),
            }
        }
        runs
    }

    /// The part of a polygon that lies inside (Sutherland and Hodgman).
    pub fn clip_polygon(self, mut outline: Vec<Point>) -> Vec<Point> {
        for side in 0..4 {
            let mut kept = Vec::new();
            for (at, &from) in outline.iter().enumerate() {
                let to = outline[(at + 1) % outline.len()];
                let (start, end) = (self.depths(from)[side], self.depths(to)[side]);
                if start >= 0.0 {
                    kept.push(from);
                }
                if start * end < 0.0 {
                    kept.push(along(from, to, start / (start - end)));
                }
            }
            outline = kept;
        }
        outline
    }

    fn clip_segment(self, mut from: Point, mut to: Point) -> Option<(Point, Point)> {
        for side in 0..4 {
            let (start, end) = (self.depths(from)[side], self.depths(to)[side]);
            if (start + end).is_nan() || start.max(end) < 0.0 {
                return None;
            } else if start < 0.0 {
                from = along(from, to, start / (start - end));
            } else if end < 0.0 {
                to = along(from, to, start / (start - end));
            }
        }
        Some((from, to))
    }

    /// How far inside each side a point is.
    fn depths(self, (x, y): Point) -> [f64; 4] {
        [x - self.left, self.right - x, y - self.top, self.bottom - y]
    }
}

pub fn distance(a: Point, b: Point) -> f64 {
    // `hypot` is a slow library call in WASM, and pixels cannot overflow.
    let (across, down) = (a.0 - b.0, a.1 - b.1);
    (across * across + down * down).sqrt()
}

pub fn along(from: Point, to: Point, share: f64) -> Point {
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}

/// Points along a path, `step` apart, from its start.
pub fn walk(path: &[Point], step: f64) -> Vec<Point> {
    let mut points = Vec::new();
    let mut next = 0.0;
    for ends in path.windows(2) {
        let length = distance(ends[0], ends[1]);
        while next < length {
            points.push(along(ends[0], ends[1], next / length));
            next += step;
        }
        next -= length;
    }
    points
}

/// A path as dashes of 4 pixels, 4 apart.
pub fn dashes(path: &[Point]) -> Vec<Vec<Point>> {
    walk(path, 2.0).chunks(4).map(|dash| dash[..dash.len().min(3)].to_vec()).collect()
}

/// The middles of some vertical cuts through a polygon: the longest first, then the most central.
pub fn roomiest(outline: &[Point]) -> Vec<Point> {
    let extent = |values: &mut dyn Iterator<Item = f64>| {
        values
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), it| (low.min(it), high.max(it)))
    };
    let (left, right) = extent(&mut outline.iter().map(|at| at.0));
    let mut cuts: Vec<(f64, Point)> = Vec::new();
    for share in [0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.87, 0.13, 0.93, 0.07] {
        let x = left + (right - left) * share;
        let edges = outline.iter().zip(outline.iter().cycle().skip(1));
        let crossed = edges.filter(|(from, to)| (from.0 <= x) != (to.0 <= x));
        let (top, bottom) = extent(
            &mut crossed.map(|(&from, &to)| along(from, to, (x - from.0) / (to.0 - from.0)).1),
        );
        // A cut of a few lines of text is as good as any longer one.
        let room = (bottom - top).min(48.0).round();
        if room >= 0.0 {
            cuts.insert(
                cuts.partition_point(|cut| cut.0 >= room),
                (room, (x, top.midpoint(bottom))),
            );
        }
    }
    cuts.into_iter().map(|cut| cut.1).collect()
}
