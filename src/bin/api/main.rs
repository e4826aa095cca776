//! The JavaScript API: one function for each command. `rafter typescript` writes their types.

mod rows;

use std::any::Any;
use std::mem::take;

use js_sys::{Array, ArrayBuffer, Object, Reflect, Uint8Array};
use rafter::answer::{self, File, SearchResult, Session};
use rafter::commands::Command;
use rafter::js;
use rafter::scenario::{Keys, Problem, Scenario};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

fn main() {
    js::throw_panics();
}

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

#[wasm_bindgen(js_name = exportGguf, skip_typescript)]
pub fn export_gguf(scenario: &JsValue) -> Result<Object, JsError> {
    let (link, typed) = keys(scenario)?;
    let gguf =
        answer::model::gguf(&Scenario::new(&link.overridden(&typed))?, &mut Session::default())?;
    let bytes = js::collect(gguf.bytes(), |out| gguf.write(out))?;
    let file = Object::new();
    for (name, value) in [("name", gguf.file_name().into()), ("bytes", bytes.into())] {
        Reflect::set(&file, &name.into(), &value).unwrap_throw();
    }
    Ok(file)
}

/// A command takes `(scenario)`, or `(files, scenario)` if it reads any.
fn call<C: Command>(first: &JsValue, second: &JsValue) -> Result<JsValue, JsError> {
    let (files, (link, typed)) = match C::READS {
        Some(what) => (files(first, what)?, keys(second)?),
        None => (Vec::new(), keys(first)?),
    };
    let scenario = Scenario::new(&C::inputs(link, &typed))?;
    let mut output = C::overridden(C::run(&scenario, files, &mut Session::default())?, &typed)?;
    let search = (&mut output as &mut dyn Any).downcast_mut::<SearchResult>();
    let frontier = search.map(|search| rows::array(&take(&mut search.frontier)));
    let result = output.serialize(&Serializer::json_compatible())?;
    if let Some(frontier) = frontier {
        Reflect::set(&result, &"frontier".into(), &frontier).unwrap_throw();
    }
    Ok(result)
}

/// A scenario is a link, or an object of keys that override its optional `link`.
fn keys(scenario: &JsValue) -> Result<(Keys, Keys), Problem> {
    if let Some(link) = scenario.as_string() {
        return Ok((Keys::from_link(&link)?, Keys::default()));
    }
    if scenario.is_null_or_undefined() {
        return Ok(Default::default());
    }
    let object: &Object = scenario.unchecked_ref();
    // A Map or a promise has no entries of its own, and would pass for the default scenario.
    if !scenario.is_object() || !is_plain(object) {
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
    Ok((link, overrides.in_lower_case()))
}

/// Whether it descends directly from its realm's `Object`, or from nothing.
fn is_plain(object: &Object) -> bool {
    let parent = Object::get_prototype_of(object);
    parent.is_null() || Object::get_prototype_of(&parent).is_null()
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
        Some(text) => Ok(File::new(js::UNNAMED, text)),
        None if content.is_instance_of::<Uint8Array>() => {
            Ok(js::open(content.clone().unchecked_into()))
        }
        None if content.is_instance_of::<ArrayBuffer>() => {
            Ok(js::open(Uint8Array::new(content).unchecked_into()))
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
