//! The Embed dialog: choose a card and its controls, see it live, copy its snippet.

use leptos::html::{Dialog, Iframe};
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::MessageEvent;

use super::export::svg;
use super::snippet::{Embed, Form};
use crate::charts::Theme;
use crate::export;
use crate::report::{Card, Field, Part};
use crate::scenario::Keys;
use crate::ui::browser::{self, address, listen, object, property};
use crate::ui::card;
use crate::ui::keyed::when;
use crate::ui::state::{FRAME_KEYS, State, toggled, without};

const FORMS: [(Form, &str); 3] = [
    (Form::Element, "Element: live, sizes itself and follows the site's theme"),
    (Form::Frame, "Iframe: live, with no script"),
    (Form::Image, "Image: an SVG for a README or print"),
];

pub fn embed_dialog(state: State) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let open = RwSignal::new(false);
    let embed = RwSignal::new(Embed {
        form: Form::Element,
        card: String::new(),
        controls: Vec::new(),
        theme: String::new(),
        base: address(),
    });
    let show = move |_| {
        let screen = state.screen.read_untracked();
        embed.update(|embed| {
            embed.controls.retain(|key| screen.controls.iter().any(|field| field.key == *key));
            if screen.cards.iter().all(|card| card.id != embed.card) {
                let draws = |card: &&Card| {
                    card::ready_parts(card).iter().any(|it| matches!(it, Part::Chart(_)))
                };
                let first = screen.cards.iter().find(draws).or(screen.cards.first());
                embed.card = first.map(|card| card.id.clone()).unwrap_or_default();
            }
        });
        open.set(true);
        _ = dialog.get_untracked().map(|dialog| dialog.show_modal());
    };
    view! {
        <button on:click=show>"Embed"</button>
        <dialog aria-label="Embed" node_ref=dialog on:close=move |_: web_sys::Event| open.set(false)>
            <form method="dialog">
                <h2>"Embed"</h2>
                <button class="close quiet" aria-label="Close"></button>
            </form>
            {when(move || open.get(), move || content(state, embed))}
        </dialog>
    }
    .into_any()
}

fn content(state: State, embed: RwSignal<Embed>) -> AnyView {
    let keys = state.screen.read().keys.clone();
    let scenario = StoredValue::new(without(&without(&keys, &FRAME_KEYS), &["open"]));
    let height = RwSignal::new(480);
    let chosen = move || {
        let screen = state.screen.read();
        let card = screen.cards.iter().find(|card| card.id == embed.read().card);
        card.map(|card| (card.title.clone(), card::report(state, card))).unwrap_or_default()
    };
    let is_image = move || embed.read().form == Form::Image;
    let snippet = move || {
        let (embed, scenario, (title, report)) = (embed.read(), scenario.read_value(), chosen());
        match embed.form {
            Form::Element => embed.element(&scenario),
            Form::Frame => embed.frame(&scenario, &format!("Rafter: {title}"), height.get()),
            Form::Image => embed.image(&scenario, &report.map_or(title, |it| export::alt(&it))),
        }
    };
    let save = move |_| {
        let ((title, report), embed) = (untrack(chosen), embed.get_untracked());
        let theme = if embed.theme == "dark" { Theme::Dark } else { Theme::Light };
        let link = embed.link(&scenario.read_value());
        browser::download(
            &embed.file_name(),
            &svg(state, &report.unwrap_or_default(), &title, &link, theme),
        );
    };
    view! {
        <div class="embedding">
            {choices(state, embed)}
            <div class="stack">
                {preview(move || embed.read().fragment(&scenario.read_value()), height)}
                <textarea aria-label="Snippet" readonly rows="4" prop:value=snippet></textarea>
                <div class="buttons">
                    <button class="primary" on:click=move |_| state.copy(untrack(snippet), "Snippet")>
                        "Copy snippet"
                    </button>
                    <button hidden=move || !is_image() disabled=move || chosen().1.is_none() on:click=save>
                        "Download SVG"
                    </button>
                    <span role="status">
                        {move || {
                            let unready = is_image() && chosen().1.is_none();
                            if unready { "Open this card on the page to save it".to_owned() } else { state.toast.get() }
                        }}
                    </span>
                </div>
            </div>
        </div>
    }
    .into_any()
}

fn choices(state: State, embed: RwSignal<Embed>) -> AnyView {
    let screen = state.screen.read();
    let cards = screen.cards.iter().map(|card| {
        (card.id.as_str(), if card.title.is_empty() { card.id.as_str() } else { &card.title })
    });
    let themes = vec![("", "The reader's"), ("light", "Light"), ("dark", "Dark")];
    let form = |(form, label): (Form, &str)| {
        option(
            "radio",
            label,
            embed.read().form == form,
            Box::new(move || embed.write().form = form),
        )
    };
    let control = |Field { key, label, unit, .. }: &Field| {
        let (checked, key) = (embed.read().controls.contains(key), key.clone());
        let toggle = move || embed.update(|it| it.controls = toggled(it.controls.clone(), &key));
        let label = if unit.is_empty() { label.clone() } else { format!("{label} ({unit})") };
        option("checkbox", &label, checked, Box::new(toggle))
    };
    view! {
        <div class="stack">
            {select("Card", cards.collect(), embed, |embed| &mut embed.card)}
            <fieldset><legend>"Form"</legend> {FORMS.map(form).into_iter().collect_view()}</fieldset>
            <fieldset class="controls" disabled=move || embed.read().form == Form::Image>
                <legend>"Live controls"</legend>
                {screen.controls.iter().map(control).collect_view()}
            </fieldset>
            {select("Theme", themes, embed, |embed| &mut embed.theme)}
            <label class="field">
                "Base URL"
                <input
                    type="text"
                    spellcheck="false"
                    prop:value=embed.read().base.clone()
                    on:input=move |event| embed.write().base = event_target_value(&event)
                />
            </label>
            <p class="notice warning" hidden=move || !embed.read().is_loopback()>
                "This is a loopback address, which only your own machine can reach. Give the \
                 address at which Rafter is published."
            </p>
        </div>
    }
    .into_any()
}

fn option(kind: &'static str, label: &str, checked: bool, change: Box<dyn Fn()>) -> AnyView {
    let input = view! { <input type=kind name=kind checked=checked on:change=move |_| change() /> };
    view! { <label>{input} {label.to_owned()}</label> }.into_any()
}

fn select(
    label: &'static str,
    options: Vec<(&str, &str)>,
    embed: RwSignal<Embed>,
    setting: fn(&mut Embed) -> &mut String,
) -> AnyView {
    let (id, now) = (browser::unique_id(), setting(&mut embed.get()).clone());
    let option = |(value, words): (&str, &str)| {
        view! { <option value=value.to_owned() selected=value == now>{words.to_owned()}</option> }
    };
    let choose = move |event| *setting(&mut embed.write()) = event_target_value(&event);
    view! {
        <div class="field">
            <label for=id.clone()>{label}</label>
            <div class="box arrow">
                <select id=id.clone() on:change=choose>{options.into_iter().map(option).collect_view()}</select>
            </div>
        </div>
    }
    .into_any()
}

/// The real embed, driven by the same messages as `<rafter-chart>` sends.
fn preview(fragment: impl Fn() -> Keys + Send + Sync + 'static, height: RwSignal<u32>) -> AnyView {
    let fragment = Memo::new(move |_| format!("{}&fit=content", fragment()));
    let source = format!("{}#{}", address(), fragment.get_untracked());
    let frame = NodeRef::<Iframe>::new();
    let inside = move || frame.get_untracked()?.content_window();
    let listening = RwSignal::new(false);
    listen(&window(), "message", move |event: MessageEvent| {
        let from_frame = event.source().map(JsValue::from) == inside().map(JsValue::from);
        if let Some(size) = property(&event.data(), "height").as_f64().filter(|_| from_frame) {
            height.set(size as u32);
            listening.maybe_update(|listening| !std::mem::replace(listening, true));
        }
    });
    Effect::new(move || {
        let message = object(&[("rafter", "show".into()), ("link", fragment.get().into())]);
        if listening.get() {
            _ = inside().map(|inside| inside.post_message(&message, "/"));
        }
    });
    view! { <iframe title="Preview" src=source height=move || height.get().to_string() node_ref=frame></iframe> }
        .into_any()
}
