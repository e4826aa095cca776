//! One JavaScript function for each command. `rafter typescript` writes their types.

use js_sys::{Array, ArrayBuffer, Object, Uint8Array};
use rafter::answer::{File, Session};
use rafter::commands::Command;
use rafter::scenario::{Keys, Problem, Scenario};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use crate::source;

macro_rules! export {
    ($($name:ident => $command:ty,)*) => {$(
        #[wasm_bindgen(skip_typescript)]
        #[allow(non_snake_case)]
        pub fn $name(first: &JsValue, second: &JsValue) -> Result<JsValue, JsError> {
            call::<$command>(first, second)
        }
    )*};
}
rafter::for_each_command!(export);

/// A command takes `(scenario)`, or `(files, scenario)` if it reads any.
fn call<C: Command>(first: &JsValue, second: &JsValue) -> Result<JsValue, JsError> {
    let (files, keys) = match C::READS {
        Some(what) => (files(first, what)?, keys(second)?),
        None => (Vec::new(), keys(first)?),
    };
    let output = C::run(&Scenario::new(&keys)?, files, &mut Session::default())?;
    Ok(output.serialize(&Serializer::json_compatible())?)
}

/// A link, or an object of keys that override its optional `link`.
fn keys(scenario: &JsValue) -> Result<Keys, Problem> {
    if let Some(link) = scenario.as_string() {
        return Keys::from_link(&link);
    }
    if scenario.is_null_or_undefined() {
        return Ok(Keys::default());
    }
    let object: &Object = scenario.unchecked_ref();
    // A Map or a promise has no entries of its own, and would pass for the default scenario.
    if !scenario.is_object() || Object::new().to_string() != object.to_string() {
        return Err(Problem::general("a scenario must be a link or a plain object of keys"));
    }
    let (mut link, mut overrides) = (Keys::default(), Keys::default());
    for entry in Object::entries(object) {
        let entry: Array = entry.unchecked_into();
        let (name, value) = (entry.get(0).as_string().unwrap_or_default(), entry.get(1));
        if value.is_undefined() {
            continue;
        }
        let text = text(&value).ok_or_else(|| {
            Problem::new(&name, "must be a string, a number, a boolean or an array of those")
        })?;
        if name == "link" {
            link = Keys::from_link(&text)?;
        } else {
            overrides.set(&name, text);
        }
    }
    Ok(link.overridden(&overrides))
}

fn text(value: &JsValue) -> Option<String> {
    let scalar = |value: &JsValue| {
        (value.as_string())
            .or_else(|| value.as_f64().map(|number| number.to_string()))
            .or_else(|| value.as_bool().map(|on| u8::from(on).to_string()))
    };
    let items: Option<Vec<_>> = one_or_many(value).iter().map(scalar).collect();
    Some(items?.join(","))
}

fn files(contents: &JsValue, what: &str) -> Result<Vec<File>, Problem> {
    let file = |content: &JsValue| match content.as_string() {
        Some(text) => Ok(File::new(source::UNNAMED, text)),
        None if content.is_instance_of::<Uint8Array>() => {
            Ok(source::open(content.clone().unchecked_into()))
        }
        None if content.is_instance_of::<ArrayBuffer>() => {
            Ok(source::open(Uint8Array::new(content).unchecked_into()))
        }
        None => Err(Problem::general(format!(
            "the first argument must be {what}, as a string or a Uint8Array"
        ))),
    };
    one_or_many(contents).iter().map(file).collect()
}

fn one_or_many(value: &JsValue) -> Vec<JsValue> {
    value.dyn_ref::<Array>().map_or_else(|| vec![value.clone()], Array::to_vec)
}
