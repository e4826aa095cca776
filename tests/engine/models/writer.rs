//! Writes GGUF headers of small models by hand, in llama.cpp's own names and layouts.

use std::fmt::Write;

#[derive(Clone, Default)]
pub struct Gguf {
    architecture: &'static str,
    keys: Vec<(String, Vec<u8>)>,
    /// Name, sizes and type number.
    pub tensors: Vec<(String, Vec<u64>, u32)>,
}

const ALIGNMENT: u64 = 32;
pub const VOCAB: u64 = 320;

fn string(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

fn typed(kind: u32, value: &[u8]) -> Vec<u8> {
    [&kind.to_le_bytes(), value].concat()
}

impl Gguf {
    pub fn new(architecture: &'static str, layers: u64, width: u64) -> Self {
        let mut gguf = Self { architecture, ..Self::default() };
        gguf.raw("general.architecture", typed(8, &string(architecture)));
        gguf.raw("tokenizer.ggml.model", typed(8, &string("none")));
        for key in ["attention.layer_norm_rms_epsilon", "attention.layer_norm_epsilon"] {
            gguf.raw(&format!("{architecture}.{key}"), typed(6, &1e-5f32.to_le_bytes()));
        }
        gguf.set(&[("block_count", layers), ("embedding_length", width)]);
        gguf.set(&[("context_length", 4096), ("vocab_size", VOCAB)]);
        gguf.add(None, &[("token_embd", &[width, VOCAB]), ("output_norm", &[width])]);
        gguf
    }

    pub fn raw(&mut self, key: &str, value: Vec<u8>) {
        self.keys.retain(|(known, _)| known != key);
        self.keys.push((key.to_owned(), value));
    }

    pub fn set(&mut self, keys: &[(&str, u64)]) {
        for (key, value) in keys {
            self.raw(
                &format!("{}.{key}", self.architecture),
                typed(4, &(*value as u32).to_le_bytes()),
            );
        }
    }

    pub fn set_by_layer(&mut self, key: &str, values: impl Iterator<Item = u64>) {
        let values: Vec<_> = values.flat_map(|value| (value as u32).to_le_bytes()).collect();
        let array = [&(values.len() as u64 / 4).to_le_bytes(), values.as_slice()].concat();
        self.raw(&format!("{}.{key}", self.architecture), typed(9, &typed(4, &array)));
    }

    /// A tokenizer's worth of strings, which makes the header long.
    pub fn with_tokens(mut self, count: u64) -> Self {
        let mut array = count.to_le_bytes().to_vec();
        (0..count).for_each(|token| array.extend(string(&format!("token number {token}"))));
        self.raw("tokenizer.ggml.tokens", typed(9, &typed(8, &array)));
        self
    }

    /// As llama.cpp's converter stores them: matrices in F16, and the rest in F32.
    pub fn add(&mut self, layer: Option<u64>, tensors: &[(&str, &[u64])]) {
        for (name, sizes) in tensors {
            let mut full = layer.map_or(String::new(), |layer| format!("blk.{layer}."));
            let is_bare = name.contains("bias") || ["ssm_a", "ssm_d"].contains(name);
            write!(full, "{name}{}", if is_bare { "" } else { ".weight" }).unwrap();
            let is_small = ["conv1d", ".conv", "gate_inp", "norm"];
            let is_wide = is_bare || is_small.iter().any(|part| name.contains(part));
            self.tensors.push((full, sizes.to_vec(), u32::from(!is_wide)));
        }
    }

    pub fn parameters(&self) -> f64 {
        self.tensors.iter().map(|(_, sizes, _)| sizes.iter().product::<u64>() as f64).sum()
    }

    /// The padded header, and the length of the data that would follow it.
    pub fn header(&self) -> (Vec<u8>, u64) {
        let mut bytes = b"GGUF\x03\0\0\0".to_vec();
        bytes.extend(
            [self.tensors.len(), self.keys.len()].map(|it| (it as u64).to_le_bytes()).concat(),
        );
        for (key, value) in &self.keys {
            bytes.extend(string(key).iter().chain(value));
        }
        let mut offset = 0u64;
        for (name, sizes, kind) in &self.tensors {
            bytes.extend(string(name).into_iter().chain((sizes.len() as u32).to_le_bytes()));
            bytes.extend(sizes.iter().flat_map(|size| size.to_le_bytes()));
            bytes.extend(typed(*kind, &offset.to_le_bytes()));
            let size = sizes.iter().product::<u64>() * if *kind == 0 { 4 } else { 2 };
            offset += size.next_multiple_of(ALIGNMENT);
        }
        bytes.resize(bytes.len().next_multiple_of(ALIGNMENT as usize), 0);
        (bytes, offset)
    }

    /// The whole file, with weights of zero that take no room on the disk.
    pub fn save(&self, path: &std::path::Path) {
        let (header, data) = self.header();
        std::fs::write(path, &header).unwrap();
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_len(header.len() as u64 + data).unwrap();
    }

    fn attention(&mut self, layer: u64, width: u64, kv_heads: u64) {
        let kv = [width, 64 * kv_heads];
        self.set(&[("attention.head_count", width / 64), ("attention.head_count_kv", kv_heads)]);
        self.add(Some(layer), &[("attn_q", &[width, width]), ("attn_k", &kv), ("attn_v", &kv)]);
        self.add(Some(layer), &[("attn_output", &[width, width])]);
    }

    fn ffn(&mut self, layer: u64, width: u64, hidden: u64) {
        let (up, down) = ([width, hidden], [hidden, width]);
        self.set(&[("feed_forward_length", hidden)]);
        self.add(Some(layer), &[("ffn_gate", &up), ("ffn_up", &up), ("ffn_down", &down)]);
    }

    fn experts(&mut self, layer: u64, width: u64, hidden: u64, experts: u64) {
        let (up, down) = ([width, hidden, experts], [hidden, width, experts]);
        self.set(&[("expert_count", experts), ("expert_used_count", 2)]);
        self.set(&[("expert_feed_forward_length", hidden)]);
        self.add(Some(layer), &[("ffn_gate_inp", &[width, experts]), ("ffn_down_exps", &down)]);
        self.add(Some(layer), &[("ffn_gate_exps", &up), ("ffn_up_exps", &up)]);
    }

    fn norms(&mut self, layer: u64, width: u64) {
        self.add(Some(layer), &[("attn_norm", &[width]), ("ffn_norm", &[width])]);
    }
}

/// With an untied head. One expert is a dense model.
pub fn llama(layers: u64, width: u64, kv_heads: u64, hidden: u64, experts: u64) -> Gguf {
    let mut gguf = Gguf::new("llama", layers, width);
    gguf.add(None, &[("output", &[width, VOCAB])]);
    for layer in 0..layers {
        gguf.norms(layer, width);
        gguf.attention(layer, width, kv_heads);
        gguf.set(&[("feed_forward_length", hidden)]);
        match experts {
            1 => gguf.ffn(layer, width, hidden),
            _ => gguf.experts(layer, width, hidden, experts),
        }
    }
    gguf
}

const WIDTH: u64 = 512;
const LAYERS: u64 = 12;

pub fn gemma3() -> Gguf {
    let mut gguf = Gguf::new("gemma3", LAYERS, WIDTH);
    gguf.set(&[("attention.sliding_window", 512), ("attention.key_length", 64)]);
    for layer in 0..LAYERS {
        gguf.norms(layer, WIDTH);
        gguf.attention(layer, WIDTH, 2);
        gguf.ffn(layer, WIDTH, 768);
        gguf.add(Some(layer), &[("post_attention_norm", &[WIDTH]), ("post_ffw_norm", &[WIDTH])]);
        gguf.add(Some(layer), &[("attn_q_norm", &[64]), ("attn_k_norm", &[64])]);
    }
    gguf
}

/// Q, K and V are one tensor, and so are the gate and up.
pub fn phi3() -> Gguf {
    let mut gguf = Gguf::new("phi3", LAYERS, WIDTH);
    gguf.set(&[("attention.head_count", 8), ("feed_forward_length", 768)]);
    for layer in 0..LAYERS {
        gguf.norms(layer, WIDTH);
        gguf.add(
            Some(layer),
            &[("attn_qkv", &[WIDTH, 3 * WIDTH]), ("attn_output", &[WIDTH, WIDTH])],
        );
        gguf.add(Some(layer), &[("ffn_up", &[WIDTH, 1536]), ("ffn_down", &[768, WIDTH])]);
    }
    gguf
}

/// Every third layer has attention, which an array of KV heads says.
fn hybrid(architecture: &'static str, state: &[(&str, &[u64])]) -> Gguf {
    let mut gguf = Gguf::new(architecture, LAYERS, WIDTH);
    for layer in 0..LAYERS {
        gguf.norms(layer, WIDTH);
        gguf.ffn(layer, WIDTH, 768);
        match layer % 3 {
            2 => gguf.attention(layer, WIDTH, 4),
            _ => gguf.add(Some(layer), state),
        }
    }
    gguf.set_by_layer("attention.head_count_kv", (0..LAYERS).map(|layer| layer % 3 / 2 * 4));
    gguf
}

pub fn lfm2() -> Gguf {
    let conv: [(_, &[_]); 3] = [
        ("shortconv.conv", &[3, WIDTH]),
        ("shortconv.in_proj", &[WIDTH, 3 * WIDTH]),
        ("shortconv.out_proj", &[WIDTH, WIDTH]),
    ];
    let mut gguf = hybrid("lfm2", &conv);
    gguf.set(&[("shortconv.l_cache", 3)]);
    gguf
}

/// Mamba2 layers of 16 heads of 64, with a state of 128.
pub fn granite_hybrid() -> Gguf {
    let mamba: [(_, &[_]); 8] = [
        ("ssm_in", &[WIDTH, 2 * 1024 + 256 + 16]),
        ("ssm_conv1d", &[4, 1280]),
        ("ssm_conv1d.bias", &[1280]),
        ("ssm_dt.bias", &[16]),
        ("ssm_a", &[1, 16]),
        ("ssm_d", &[1, 16]),
        ("ssm_norm", &[1024, 1]),
        ("ssm_out", &[1024, WIDTH]),
    ];
    let mut gguf = hybrid("granitehybrid", &mamba);
    gguf.set(&[("ssm.conv_kernel", 4), ("ssm.inner_size", 1024), ("ssm.state_size", 128)]);
    gguf.set(&[("ssm.time_step_rank", 16), ("ssm.group_count", 1)]);
    gguf
}

/// Linear attention with 8 value heads and 4 key heads of 128, and gated attention every fourth.
pub fn qwen35() -> Gguf {
    let mut gguf = Gguf::new("qwen35", LAYERS, WIDTH);
    gguf.set(&[("ssm.conv_kernel", 4), ("ssm.inner_size", 1024), ("ssm.state_size", 128)]);
    gguf.set(&[("ssm.time_step_rank", 8), ("ssm.group_count", 4), ("full_attention_interval", 4)]);
    gguf.set_by_layer("rope.dimension_sections", [3, 3, 2, 0].into_iter());
    gguf.set(&[("attention.head_count", 8), ("attention.head_count_kv", 4)]);
    for layer in 0..LAYERS {
        gguf.add(Some(layer), &[("attn_norm", &[WIDTH]), ("post_attention_norm", &[WIDTH])]);
        gguf.ffn(layer, WIDTH, 768);
        let mixer: &[(_, &[_])] = match layer % 4 {
            3 => &[
                ("attn_q", &[WIDTH, 2 * WIDTH]),
                ("attn_k", &[WIDTH, 256]),
                ("attn_v", &[WIDTH, 256]),
                ("attn_output", &[WIDTH, WIDTH]),
                ("attn_q_norm", &[64]),
                ("attn_k_norm", &[64]),
            ],
            _ => &[
                ("attn_qkv", &[WIDTH, 2048]),
                ("attn_gate", &[WIDTH, 1024]),
                ("ssm_conv1d", &[4, 2048]),
                ("ssm_dt.bias", &[8]),
                ("ssm_a", &[8]),
                ("ssm_beta", &[WIDTH, 8]),
                ("ssm_alpha", &[WIDTH, 8]),
                ("ssm_norm", &[128]),
                ("ssm_out", &[1024, WIDTH]),
            ],
        };
        gguf.add(Some(layer), mixer);
    }
    gguf
}

/// Latent attention of rank 256, one dense layer, then 2 of 4 experts and a shared one.
pub fn deepseek2() -> Gguf {
    let mut gguf = Gguf::new("deepseek2", LAYERS, WIDTH);
    gguf.set(&[("attention.head_count", 4), ("attention.head_count_kv", 1)]);
    gguf.set(&[("attention.q_lora_rank", 256), ("attention.kv_lora_rank", 256)]);
    gguf.set(&[("attention.key_length_mla", 192), ("attention.value_length_mla", 128)]);
    gguf.set(&[("leading_dense_block_count", 1), ("expert_shared_count", 1)]);
    for layer in 0..LAYERS {
        let at = Some(layer);
        gguf.norms(layer, WIDTH);
        gguf.add(at, &[("attn_q_a", &[WIDTH, 256]), ("attn_q_b", &[256, 4 * 192])]);
        gguf.add(at, &[("attn_q_a_norm", &[256]), ("attn_kv_a_norm", &[256])]);
        gguf.add(at, &[("attn_kv_a_mqa", &[WIDTH, 320]), ("attn_output", &[512, WIDTH])]);
        gguf.add(at, &[("attn_k_b", &[128, 256, 4]), ("attn_v_b", &[256, 128, 4])]);
        if layer == 0 {
            gguf.ffn(layer, WIDTH, 1024);
            continue;
        }
        gguf.experts(layer, WIDTH, 256, 4);
        gguf.add(at, &[("ffn_gate_shexp", &[WIDTH, 256]), ("ffn_up_shexp", &[WIDTH, 256])]);
        gguf.add(at, &[("ffn_down_shexp", &[256, WIDTH])]);
    }
    gguf
}
