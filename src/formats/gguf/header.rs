//! The header of a GGUF file: its metadata and its list of tensors.

use std::io::{self, Read};

use serde_json::{Map, Value as Json};

use crate::formats::family::ImportError;
use crate::model::MAX_LAYERS;
use crate::precision::Ggml;

pub const MAGIC: &[u8] = b"GGUF";

const MAX_NAME_BYTES: u64 = 256;
/// More than the largest tensor within the limits on a shape.
const MAX_ELEMENTS: u64 = 1 << 50;

const STRING: u32 = 8;
const ARRAY: u32 = 9;

pub struct Header {
    /// Long arrays, such as the tokenizer's, are null.
    pub metadata: Map<String, Json>,
    pub tensors: Vec<TensorInfo>,
}

pub struct TensorInfo {
    pub name: String,
    /// The row length comes first.
    pub sizes: Vec<u64>,
    pub ggml: Ggml,
}

impl TensorInfo {
    pub fn elements(&self) -> u64 {
        self.sizes.iter().product()
    }

    pub fn bytes(&self) -> u64 {
        self.ggml.bytes_of(self.elements())
    }
}

/// What is left of each limit. The parts of a split file share one.
pub struct Allowance {
    bytes: Limit,
    tensors: Limit,
    keys: Limit,
    /// Each may give a key to every layer.
    arrays: Limit,
}

/// What is left, and the limit in words.
struct Limit(u64, &'static str);

impl Default for Allowance {
    fn default() -> Self {
        Self {
            bytes: Limit(256_000_000, "256 MB"),
            tensors: Limit(200_000, "200,000 tensors"),
            keys: Limit(10_000, "10,000 keys"),
            arrays: Limit(200, "200 arrays"),
        }
    }
}

impl Limit {
    fn spend(&mut self, count: u64) -> Result<(), ImportError> {
        self.0 = self.0.checked_sub(count).ok_or(ImportError::LargeHeader(self.1))?;
        Ok(())
    }
}

impl Header {
    /// Reads no further than the header. Nothing is allocated for a count that it merely claims.
    pub fn read(file: &mut dyn Read, left: &mut Allowance) -> Result<Self, ImportError> {
        Cursor { file, left }.header()
    }
}

fn corrupt(reason: impl Into<String>) -> ImportError {
    ImportError::Corrupt(reason.into())
}

struct Cursor<'a> {
    file: &'a mut dyn Read,
    left: &'a mut Allowance,
}

impl Cursor<'_> {
    fn header(&mut self) -> Result<Header, ImportError> {
        if self.u32()?.to_le_bytes() != MAGIC {
            return Err(ImportError::NotOneModel);
        }
        let version = self.u32()?;
        if !(2..=3).contains(&version) {
            let reason =
                format!("its GGUF version is {version}; little-endian 2 and 3 can be read");
            return Err(ImportError::Unsupported(reason));
        }
        let (tensor_count, key_count) = (self.u64()?, self.u64()?);
        self.left.tensors.spend(tensor_count)?;
        self.left.keys.spend(key_count)?;
        let mut header = Header { metadata: Map::new(), tensors: Vec::new() };
        for _ in 0..key_count {
            let (key, kind) = (self.name()?, self.u32()?);
            let value = if kind == ARRAY { self.array()? } else { self.value(kind)? };
            header.metadata.insert(key, value);
        }
        for _ in 0..tensor_count {
            header.tensors.push(self.tensor()?);
        }
        Ok(header)
    }

    fn tensor(&mut self) -> Result<TensorInfo, ImportError> {
        let (name, rank) = (self.name()?, self.u32()?);
        if !(1..=4).contains(&rank) {
            return Err(corrupt(format!("tensor `{name}` has {rank} dimensions")));
        }
        let sizes = (0..rank).map(|_| self.u64()).collect::<Result<Vec<_>, _>>()?;
        let (id, _offset) = (self.u32()?, self.u64()?);
        let Some(ggml) = u8::try_from(id).ok().and_then(Ggml::from_repr) else {
            return Err(ImportError::Unsupported(format!(
                "tensor `{name}` has the unknown type {id}"
            )));
        };
        let elements = sizes.iter().try_fold(1u64, |product, &size| product.checked_mul(size));
        let is_whole = sizes[0].is_multiple_of(ggml.block().0.into());
        if !is_whole || elements.is_none_or(|elements| elements > MAX_ELEMENTS) {
            return Err(corrupt(format!("tensor `{name}` of type {ggml} has the sizes {sizes:?}")));
        }
        Ok(TensorInfo { name, sizes, ggml })
    }

    fn array(&mut self) -> Result<Json, ImportError> {
        let (kind, length) = (self.u32()?, self.u64()?);
        if kind != STRING && length <= u64::from(MAX_LAYERS) {
            self.left.arrays.spend(1)?;
            return (0..length).map(|_| self.value(kind)).collect();
        }
        if kind == STRING {
            (0..length).try_for_each(|_| self.u64().and_then(|bytes| self.skip(bytes)))?;
        } else {
            self.skip(length.saturating_mul(size_of_kind(kind)?))?;
        }
        Ok(Json::Null)
    }

    fn value(&mut self, kind: u32) -> Result<Json, ImportError> {
        if kind == STRING {
            return self.name().map(Json::from);
        }
        let size = size_of_kind(kind)?;
        let bits = self.unsigned(size)?;
        let unused = 64 - 8 * size;
        Ok(match kind {
            1 | 3 | 5 | 11 => ((bits << unused).cast_signed() >> unused).into(),
            6 => f32::from_bits(bits as u32).into(),
            7 => (bits != 0).into(),
            12 => f64::from_bits(bits).into(),
            _ => bits.into(),
        })
    }

    /// A string, cut short if it is long, as a chat template is.
    fn name(&mut self) -> Result<String, ImportError> {
        let length = self.u64()?;
        let mut kept = vec![0; length.min(MAX_NAME_BYTES) as usize];
        self.fill(&mut kept)?;
        self.skip(length.saturating_sub(MAX_NAME_BYTES))?;
        Ok(String::from_utf8_lossy(&kept).into_owned())
    }

    fn u32(&mut self) -> Result<u32, ImportError> {
        self.unsigned(4).map(|value| value as u32)
    }

    fn u64(&mut self) -> Result<u64, ImportError> {
        self.unsigned(8)
    }

    fn unsigned(&mut self, size: u64) -> Result<u64, ImportError> {
        let mut bytes = [0; 8];
        self.fill(&mut bytes[..size as usize])?;
        Ok(u64::from_le_bytes(bytes))
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), ImportError> {
        self.left.bytes.spend(bytes.len() as u64)?;
        Ok(self.file.read_exact(bytes)?)
    }

    fn skip(&mut self, length: u64) -> Result<(), ImportError> {
        self.left.bytes.spend(length)?;
        let skipped = io::copy(&mut self.file.take(length), &mut io::sink())?;
        if skipped == length { Ok(()) } else { Err(ImportError::Truncated) }
    }
}

/// The bytes of a number of this metadata type.
fn size_of_kind(kind: u32) -> Result<u64, ImportError> {
    match kind {
        0 | 1 | 7 => Ok(1),
        2 | 3 => Ok(2),
        4..=6 => Ok(4),
        10..=12 => Ok(8),
        _ => Err(corrupt(format!("a value has the unknown type {kind}"))),
    }
}
