//! The few browser services that the page needs, each behind one call.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use js_sys::{Array, Reflect};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, Element, Event, EventTarget, File, FileList, HtmlElement};
use web_sys::{ResizeObserver, Url};

/// Listens for as long as the calling component lives.
pub fn listen<E: JsCast>(target: &EventTarget, name: &'static str, handle: impl Fn(E) + 'static) {
    let handler = Closure::new(
        Box::new(move |event: Event| handle(event.unchecked_into())) as Box<dyn Fn(Event)>
    );
    add_listener(target.clone(), name, handler);
}

fn add_listener(target: EventTarget, name: &'static str, handler: Closure<dyn Fn(Event)>) {
    _ = target.add_event_listener_with_callback(name, handler.as_ref().unchecked_ref());
    on_unmount(Box::new(move || {
        _ = target.remove_event_listener_with_callback(name, handler.as_ref().unchecked_ref());
    }));
}

/// Calls back at once and whenever the element's size changes.
pub fn observe_size(element: &Element, changed: impl Fn() + 'static) {
    let callback = Closure::<dyn Fn()>::new(changed);
    let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) else { return };
    observer.observe(element);
    on_unmount(Box::new(move || {
        observer.disconnect();
        drop(callback);
    }));
}

/// Like `on_cleanup`, for closures that hold JavaScript values.
fn on_unmount(clean: Box<dyn FnOnce()>) {
    struct Guard(Option<Box<dyn FnOnce()>>);
    impl Drop for Guard {
        fn drop(&mut self) {
            if let Some(clean) = self.0.take() {
                clean();
            }
        }
    }
    StoredValue::new_local(Guard(Some(clean)));
}

/// A timeout that is cancelled when dropped, and so when replaced.
pub struct Timer {
    id: i32,
    _callback: Closure<dyn Fn()>,
}

impl Timer {
    pub fn after(ms: i32, fire: impl Fn() + 'static) -> Self {
        let callback = Closure::<dyn Fn()>::new(fire);
        let function = callback.as_ref().unchecked_ref();
        let id = window().set_timeout_with_callback_and_timeout_and_arguments_0(function, ms);
        Self { id: id.unwrap_or_default(), _callback: callback }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        window().clear_timeout_with_handle(self.id);
    }
}

/// The element that an event happened in, or its nearest ancestor, that matches a selector.
pub fn closest(event: &Event, selector: &str) -> Option<HtmlElement> {
    let found = event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()??;
    Some(found.unchecked_into())
}

pub fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn object(properties: &[(&str, JsValue)]) -> JsValue {
    let object = js_sys::Object::new();
    for (name, value) in properties {
        _ = Reflect::set(&object, &(*name).into(), value);
    }
    object.into()
}

/// The page's own address, without its fragment.
pub fn address() -> String {
    let href = location().href().unwrap_or_default();
    href.split('#').next().unwrap_or_default().to_owned()
}

pub fn blob(text: &str, media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options).unwrap_throw()
}

pub fn file(name: &str, content: &JsValue) -> File {
    File::new_with_blob_sequence(&Array::of1(content), name).unwrap_throw()
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.map_or_else(Vec::new, |list| (0..list.length()).filter_map(|at| list.get(at)).collect())
}

/// The files chosen in a file input, which is emptied so that the same ones can be chosen again.
pub fn take_chosen(event: &Event) -> Vec<File> {
    let input = event_target::<web_sys::HtmlInputElement>(event);
    let chosen = files(input.files());
    input.set_value("");
    chosen
}

pub fn download(name: &str, content: &Blob) {
    let address = Url::create_object_url_with_blob(content).unwrap_throw();
    let anchor = document().create_element("a").unwrap_throw();
    _ = anchor.set_attribute("href", &address);
    _ = anchor.set_attribute("download", name);
    anchor.unchecked_into::<HtmlElement>().click();
    set_timeout(move || _ = Url::revoke_object_url(&address), Duration::from_secs(30));
}

/// Whether the text reached the clipboard, which a page served over plain HTTP does not have.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined()
        && wasm_bindgen_futures::JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn unique_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("id{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// A boolean as ARIA attributes spell it.
pub fn flag(on: bool) -> &'static str {
    if on { "true" } else { "false" }
}

/// For attributes and elements that are left out when they have nothing to say.
pub fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
