//! Draws a [`Plot`](crate::report::Plot) on any plotters backend.
