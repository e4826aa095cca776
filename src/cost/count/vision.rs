//! The operators of a vision tower that are not in its blocks.

use super::{Counter, Operator};
use crate::model::Vision;
use crate::workload::Stage;

impl Counter<'_> {
    /// The patch embedding and the projector, for a stage in which each sequence is an image.
    pub fn vision_ends(&self, vision: &Vision, stage: &Stage, mut emit: impl FnMut(Operator)) {
        emit(self.linear("patch embedding", stage, vision.patch_embedding));
        let tokens = stage.sequences * f64::from(vision.tokens());
        for matrix in &vision.projector {
            emit(self.matmul("projector", stage, tokens, &[*matrix], 1.0));
        }
    }
}
