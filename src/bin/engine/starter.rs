//! The engine that a visit starts on. It shows the Design view and throws on any other request,
//! which www/worker.js then takes to the whole engine.

mod session;

use rafter::report::{Reply, Request};
use rafter::views::design_screen;
use wasm_bindgen::prelude::*;

use session::{SESSION, send};

#[wasm_bindgen]
pub fn serve(request: &[u8]) -> Result<(), JsError> {
    let request = postcard::from_bytes(request);
    let screen = match &request {
        Ok(Request::Screen(keys) | Request::Draft(keys)) => SESSION.with_borrow_mut(|session| {
            session.drafting = matches!(request, Ok(Request::Draft(_)));
            design_screen(keys, session)
        }),
        _ => None,
    };
    send(&Reply::Screen(screen.ok_or_else(|| JsError::new("not in the starter"))?));
    Ok(())
}

fn main() {}
