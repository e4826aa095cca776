//! The Export menu: every chart and table on screen, and the result as JSON.

use js_sys::Promise;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement, Url};

use crate::charts::{self, Theme};
use crate::export::{self, Sheet};
use crate::report::{Part, Table};
use crate::ui::browser::{self, address, closest, property};
use crate::ui::keyed::when;
use crate::ui::state::{FRAME_KEYS, State, without};
use crate::ui::{card, parts};

/// Pixels of a PNG to a CSS pixel: about 300 dpi at the chart's natural size.
const PNG_SCALE: u32 = 3;

#[derive(Clone, Copy)]
enum Format {
    Svg,
    Png,
    Csv,
    Markdown,
}

pub fn export_menu(state: State) -> AnyView {
    let open = RwSignal::new(false);
    let toggled = move |event: web_sys::Event| open.set(property(&event, "newState") == "open");
    let close = |event: web_sys::MouseEvent| {
        if let Some(menu) = closest(&event, "button").and_then(|_| closest(&event, ".menu")) {
            _ = menu.hide_popover();
        }
    };
    view! {
        <button class="arrow" popovertarget="export">"Export"</button>
        <div class="menu" id="export" popover="auto" on:beforetoggle=toggled on:click=close>
            {when(move || open.get(), move || entries(state))}
        </div>
    }
    .into_any()
}

fn entries(state: State) -> AnyView {
    let screen = state.screen.get();
    let mut entries = Vec::new();
    for card in &screen.cards {
        let report = card::report(state, card).unwrap_or_default();
        let mut charts = 0;
        for part in exportable(&report) {
            let (name, title, formats): (_, _, &[_]) = match part {
                Part::Table(table) => {
                    (table.id.clone(), &table.title, &[Format::Csv, Format::Markdown])
                }
                Part::Chart(plot) => {
                    charts += 1;
                    let name =
                        if charts == 1 { card.id.clone() } else { format!("{}-{charts}", card.id) };
                    (name, &plot.title, &[Format::Svg, Format::Png, Format::Csv])
                }
                _ => continue,
            };
            let title = if title.is_empty() { &card.title } else { title };
            let button = |&format: &Format| {
                let (part, name, title) = (part.clone(), name.clone(), title.clone());
                let save = move |_| untrack(|| save(state, &part, &name, &title, format));
                view! { <button on:click=save>{format.label()}</button> }
            };
            entries.push(entry(title, formats.iter().map(button).collect_view().into_any()));
        }
    }
    if !screen.command.is_empty() {
        let save = move |_| state.download.save(state, &screen.command);
        entries.push(entry(
            "The whole result",
            view! { <button on:click=save>"JSON"</button> }.into_any(),
        ));
    }
    entries.into_any()
}

fn exportable(report: &[Part]) -> Vec<&Part> {
    let within = report.iter().flat_map(|part| match part {
        Part::Details(_, parts) => exportable(parts),
        _ => vec![part],
    });
    within.collect()
}

fn entry(title: &str, buttons: AnyView) -> AnyView {
    let (label, title) = (title.to_owned(), title.to_owned());
    view! { <div role="group" aria-label=label><span>{title}</span> {buttons}</div> }.into_any()
}

impl Format {
    fn label(self) -> &'static str {
        match self {
            Self::Svg => "SVG",
            Self::Png => "PNG",
            Self::Csv => "CSV",
            Self::Markdown => "Markdown",
        }
    }
}

fn save(state: State, part: &Part, name: &str, title: &str, format: Format) {
    let link = format!("{}#{}", address(), without(&state.screen.read().keys, &FRAME_KEYS));
    let table = || match part {
        Part::Table(table) => parts::sorted(state, table),
        Part::Chart(plot) => parts::sorted(state, &charts::twin(plot)),
        _ => Table::default(),
    };
    let drawing = || svg(state, std::slice::from_ref(part), title, &link, Theme::Light);
    let (extension, content) = match format {
        Format::Csv => ("csv", browser::blob(&export::csv(&table(), &link), "text/csv")),
        Format::Markdown => {
            ("md", browser::blob(&export::markdown(&table(), &link), "text/markdown"))
        }
        Format::Svg => ("svg", drawing()),
        Format::Png => {
            let (drawing, name) = (drawing(), format!("rafter-{name}.png"));
            return spawn_local(async move {
                match rasterised(&drawing).await {
                    Ok(png) => browser::download(&name, &png),
                    Err(_) => state.toast.set("The browser could not draw the PNG".to_owned()),
                }
            });
        }
    };
    browser::download(&format!("rafter-{name}.{extension}"), &content);
}

pub fn svg(state: State, parts: &[Part], title: &str, link: &str, theme: Theme) -> web_sys::Blob {
    let caption = &state.screen.read_untracked().caption;
    browser::blob(&export::svg(parts, &Sheet { title, caption, link, theme }), "image/svg+xml")
}

async fn rasterised(svg: &web_sys::Blob) -> Result<web_sys::Blob, JsValue> {
    let image = HtmlImageElement::new()?;
    image.set_src(&Url::create_object_url_with_blob(svg)?);
    let decoded = JsFuture::from(image.decode()).await;
    Url::revoke_object_url(&image.src())?;
    decoded?;
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width(image.width() * PNG_SCALE);
    canvas.set_height(image.height() * PNG_SCALE);
    let context: CanvasRenderingContext2d =
        canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.scale(PNG_SCALE.into(), PNG_SCALE.into())?;
    context.draw_image_with_html_image_element(&image, 0.0, 0.0)?;
    let png = Promise::new(&mut |resolve, _| _ = canvas.to_blob(&resolve));
    JsFuture::from(png).await?.dyn_into()
}
