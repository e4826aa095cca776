//! The blocks that layers are made of. Each lists its tensors.

use serde::{Deserialize, Serialize};

use super::{Params, Role, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Block {
    Attention(Attention),
    Ffn(Ffn),
}

/// Multi-head or grouped attention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attention {
    pub heads: u32,
    pub kv_heads: u32,
    pub head_dim: u32,
    /// How many tokens a query sees, itself included.
    pub window: Option<u32>,
    pub qkv_bias: bool,
    pub qk_norm: bool,
}

/// A gated feed-forward network, routed when it has more than one expert.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ffn {
    /// Of one expert.
    pub width: u32,
    pub routing: Routing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Routing {
    pub active: u32,
    pub experts: u32,
}

/// What comes before the first layer and after the last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ends {
    pub width: u32,
    pub vocab: u32,
    pub tied: bool,
}

impl Block {
    pub fn tensors(&self, width: u32, mut emit: impl FnMut(Tensor)) {
        emit(Tensor::vector(Role::Norm, width));
        match self {
            Self::Attention(attention) => attention.tensors(width, emit),
            Self::Ffn(ffn) => {
                ffn.router(width).into_iter().for_each(&mut emit);
                ffn.gate_and_up(width).into_iter().for_each(&mut emit);
                emit(ffn.down(width));
            }
        }
    }

    pub fn params(&self, width: u32) -> Params {
        let mut params = Params::default();
        self.tensors(width, |tensor| params = params + tensor.params());
        params
    }
}

impl Attention {
    /// The attention of a searched design: QK-norm and no biases.
    pub fn of_design(width: u32, kv_heads: u32, head_dim: u32) -> Self {
        Self { heads: width / head_dim, kv_heads, head_dim, qk_norm: true, ..Self::default() }
    }

    pub fn query_dim(&self) -> u32 {
        self.heads * self.head_dim
    }

    pub fn kv_dim(&self) -> u32 {
        self.kv_heads * self.head_dim
    }

    pub fn qkv(&self, width: u32) -> [Tensor; 3] {
        [(Role::Query, self.query_dim()), (Role::Key, self.kv_dim()), (Role::Value, self.kv_dim())]
            .map(|(role, outputs)| Tensor::matrix(role, width, outputs))
    }

    pub fn output(&self, width: u32) -> Tensor {
        Tensor::matrix(Role::Output, self.query_dim(), width)
    }

    fn tensors(&self, width: u32, mut emit: impl FnMut(Tensor)) {
        for projection in self.qkv(width) {
            emit(projection);
            if self.qkv_bias {
                emit(Tensor::vector(Role::Bias, projection.outputs));
            }
        }
        if self.qk_norm {
            [Tensor::vector(Role::Norm, self.head_dim); 2].into_iter().for_each(&mut emit);
        }
        emit(self.output(width));
    }
}

impl Ffn {
    /// The FFN of a searched design: gated, with no shared expert and no biases.
    pub fn of_design(width: u32, routing: Routing) -> Self {
        Self { width, routing }
    }

    pub fn router(&self, width: u32) -> Option<Tensor> {
        (!self.routing.is_dense())
            .then(|| Tensor::matrix(Role::Router, width, self.routing.experts))
    }

    pub fn gate_and_up(&self, width: u32) -> [Tensor; 2] {
        [Role::Gate, Role::Up].map(|role| self.expert(role, width, self.width))
    }

    pub fn down(&self, width: u32) -> Tensor {
        self.expert(Role::Down, self.width, width)
    }

    fn expert(&self, role: Role, inputs: u32, outputs: u32) -> Tensor {
        let Routing { active, experts } = self.routing;
        Tensor { role, inputs, outputs, copies: experts, active_copies: active }
    }
}

impl Routing {
    pub const DENSE: Self = Self { active: 1, experts: 1 };

    pub fn is_dense(self) -> bool {
        self.experts == 1
    }

    /// The share of the experts that a token visits.
    pub fn sparsity(self) -> f64 {
        f64::from(self.active) / f64::from(self.experts)
    }
}

impl Ends {
    /// The ends of a searched design: a tied head and a final norm.
    pub fn of_design(width: u32, vocab: u32) -> Self {
        Self { width, vocab, tied: true }
    }

    pub fn head(&self) -> Tensor {
        Tensor::matrix(Role::Head, self.width, self.vocab)
    }

    pub fn tensors(&self, mut emit: impl FnMut(Tensor)) {
        if !self.tied {
            emit(Tensor::matrix(Role::Embedding, self.width, self.vocab));
        }
        emit(Tensor::vector(Role::Norm, self.width));
        emit(self.head());
    }

    pub fn params(&self) -> Params {
        let mut params = Params::default();
        self.tensors(|tensor| params = params + tensor.params());
        params
    }
}
