//! The entry point for www/worker.js.

use std::cell::RefCell;

use js_sys::Uint8Array;
use rafter::answer::Session;
use rafter::commands;
use rafter::report::Reply;
use wasm_bindgen::prelude::*;

use crate::stream::{Source, open};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(bytes: &Uint8Array);
}

thread_local! {
    static SESSION: RefCell<Session> = RefCell::new(Session::new(|reply| send(&reply)));
}

/// Posts the replies to one request of the page.
#[wasm_bindgen(skip_typescript)]
pub fn serve(request: &[u8], sources: Vec<Source>) -> Result<(), JsError> {
    let request = postcard::from_bytes(request)?;
    let files = sources.into_iter().map(open).collect();
    send(&SESSION.with_borrow_mut(|session| commands::serve(&request, files, session)));
    Ok(())
}

fn send(reply: &Reply) {
    let bytes = postcard::to_allocvec(reply).expect("a reply is plain data");
    post_message(&bytes.as_slice().into());
}
