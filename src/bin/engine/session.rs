//! A worker's session, and its replies to the page.

use std::cell::RefCell;

use js_sys::{Array, Uint8Array};
use rafter::answer::Session;
use rafter::report::Reply;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(bytes: &Uint8Array, transfer: &Array);
}

thread_local! {
    pub static SESSION: RefCell<Session> = RefCell::new(Session::new(|reply| send(&reply)));
}

pub fn send(reply: &Reply) {
    let bytes = postcard::to_allocvec(reply).expect("a reply is plain data");
    let bytes = Uint8Array::from(bytes.as_slice());
    post_message(&bytes, &Array::of1(&bytes.buffer()));
}
