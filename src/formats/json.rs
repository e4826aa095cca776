//! JSON from a file, within bounds on the stack and the memory that it takes.

use std::cell::Cell;
use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value as Json};

/// Far deeper than any real file. The JSON5 parser has no bound of its own.
const MAX_NESTING: u32 = 100;
/// An object of a few letters takes hundreds of bytes.
const MAX_CONTAINERS: u32 = 100_000;

pub struct Bounded(pub Json);

impl<'de> Deserialize<'de> for Bounded {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Level { depth: 0, containers: &Cell::new(0) }.deserialize(deserializer).map(Self)
    }
}

#[derive(Clone, Copy)]
struct Level<'a> {
    depth: u32,
    containers: &'a Cell<u32>,
}

impl Level<'_> {
    fn inner<E: Error>(self) -> Result<Self, E> {
        self.containers.update(|count| count + 1);
        if self.depth == MAX_NESTING {
            Err(E::custom("it is nested more than the limit of 100 deep"))
        } else if self.containers.get() > MAX_CONTAINERS {
            Err(E::custom("it has more than the limit of 100,000 objects and lists"))
        } else {
            Ok(Self { depth: self.depth + 1, ..self })
        }
    }
}

impl<'de> DeserializeSeed<'de> for Level<'_> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $scalar:ty),*) => {$(
        fn $visit<E>(self, value: $scalar) -> Result<Json, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Level<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    scalars!(visit_bool: bool, visit_u64: u64, visit_i64: i64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let inner = self.inner()?;
        std::iter::from_fn(|| items.next_element_seed(inner).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Json, A::Error> {
        let (inner, mut object) = (self.inner()?, Map::new());
        while let Some(key) = members.next_key()? {
            object.insert(key, members.next_value_seed(inner)?);
        }
        Ok(object.into())
    }
}
