//! The user's own devices: named sets of keys, kept in the browser and in a JSON file.

use js_sys::{Array, JSON, Object};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{File, Storage};

use crate::report::Action;
use crate::scenario::Keys;
use crate::scenario::hardware::{MAX_COMPARED, packed};
use crate::ui::browser::{self, object, on_window};
use crate::ui::reactive::PageSignal;

const STORAGE_KEY: &str = "rafter.devices";
const MAX_FILE_BYTES: f64 = 10e6;
/// The keys that are kept with a device, because its speeds rest on them. Each stands for the keys
/// that begin with it and a dot, too. The first release kept only the `device` keys.
const SETUP: [&str; 7] =
    ["runtime", "action.runtime", "backend", "flash_attn", "weights", "calibrate", "host"];

pub type Devices = Vec<(String, Keys)>;

#[derive(Clone, Copy)]
pub struct Shelf {
    pub devices: PageSignal<Devices>,
    /// What went wrong with the last change, if anything did.
    pub message: RwSignal<String>,
}

impl Shelf {
    /// Follows the storage, so that two tabs do not overwrite each other's devices.
    pub fn open(devices: PageSignal<Devices>) -> Self {
        let stored = || parse(&storage()?.get_item(STORAGE_KEY).ok()??).ok();
        devices.set(stored().unwrap_or_default());
        on_window(ev::storage, move |_| devices.set(stored().unwrap_or_default()));
        Self { devices, message: RwSignal::default() }
    }

    fn change(self, change: &dyn Fn(&mut Devices)) {
        self.devices.update(change);
        let text = json(&self.devices.read_untracked());
        let kept = storage().is_some_and(|storage| storage.set_item(STORAGE_KEY, &text).is_ok());
        let blocked =
            "This browser keeps nothing for this page. Save the file to keep your devices.";
        self.message.set(if kept { "" } else { blocked }.to_owned());
    }

    /// Keeps a scenario's device, with its runtime, weights and calibration.
    pub fn keep(self, name: &str, scenario: &Keys) {
        let keys = scenario.iter().filter(|(key, _)| is_device_key(key)).collect();
        self.add(&vec![(name.to_owned(), keys)]);
    }

    pub fn forget(self, name: &str) {
        self.change(&|devices| devices.retain(|(other, _)| other != name));
    }

    /// A different device under a name that is taken gets a number: nothing is overwritten.
    fn add(self, added: &Devices) {
        self.change(&|devices| {
            for (name, keys) in added {
                let numbered = (2..).map(|number| {
                    let name = format!("{name:.56} {number}");
                    (name.clone(), keys.clone().with("device.name", name))
                });
                let is_free = |(name, keys): &(String, Keys)| {
                    devices.iter().all(|(taken, held)| taken != name || held == keys)
                };
                let device =
                    [(name.clone(), keys.clone())].into_iter().chain(numbered).find(is_free);
                devices.extend(device.filter(|device| !devices.contains(device)));
            }
        });
    }

    pub fn save(self) {
        let text = json(&self.devices.read());
        browser::download("rafter-devices.json", &browser::blob(&text, "application/json"));
    }

    pub async fn load(self, files: Vec<File>) {
        for file in files {
            let devices = if file.size() > MAX_FILE_BYTES {
                Err("it is larger than the limit of 10 MB".to_owned())
            } else {
                parse(&browser::read_text(&file).await.unwrap_or_default())
            };
            match devices {
                Ok(devices) => self.add(&devices),
                Err(cause) => {
                    return self.message.set(format!("{} holds no devices: {cause}.", file.name()));
                }
            }
        }
    }
}

/// The change that adds a kept device to those that `compare` lists, if there is room.
pub fn compare_with(device: &Keys, mut listed: Vec<String>) -> Option<Action> {
    let free = (1..=MAX_COMPARED).map(|at| format!("own{at}")).find(|id| !listed.contains(id))?;
    let change = Keys::default().with(&format!("compare.{free}"), packed(device));
    listed.push(free);
    Some(Action::Change(change.with("compare", listed.join(","))))
}

/// The change to a kept device.
pub fn switch_to(device: &Keys) -> Action {
    let mut change = Keys::from_iter([("device", "custom"), ("device.", "")]);
    if device.get("runtime").is_some() {
        change.extend(
            SETUP.iter().flat_map(|key| [((*key).to_owned(), ""), (format!("{key}."), "")]),
        );
    }
    change.extend(device.iter());
    Action::Change(change)
}

fn is_device_key(key: &str) -> bool {
    let is_kept = |name: &str| name == "device" || SETUP.contains(&name);
    is_kept(key) || key.split('.').next().is_some_and(is_kept)
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn json(devices: &Devices) -> String {
    let keys = |keys: &Keys| {
        object(&keys.iter().map(|(key, value)| (key, value.into())).collect::<Vec<_>>())
    };
    let named: Vec<_> =
        devices.iter().map(|(name, device)| (name.as_str(), keys(device))).collect();
    let text = JSON::stringify_with_replacer_and_space(&object(&named), &JsValue::NULL, &2.into());
    text.map(String::from).unwrap_or_default()
}

/// Reads `{"name": {"device.bandwidth_gb_s": 100, …}, …}`. The engine judges the values.
fn parse(text: &str) -> Result<Devices, String> {
    let setting = |(key, value): (String, JsValue)| {
        let text = value.as_string().or_else(|| value.as_f64().map(|number| number.to_string()));
        text.filter(|_| is_device_key(&key))
            .map(|text| (key.clone(), text))
            .ok_or_else(|| format!("\"{key}\" is not a device key with a value"))
    };
    let device = |(name, keys): (String, JsValue)| {
        let settings =
            entries(&keys).ok_or_else(|| format!("\"{name}\" is not a set of device keys"))?;
        Ok((name, settings.into_iter().map(setting).collect::<Result<_, _>>()?))
    };
    let all = JSON::parse(text).map_err(|_| "it is not JSON")?;
    entries(&all).ok_or("it is not an object of named devices")?.into_iter().map(device).collect()
}

fn entries(value: &JsValue) -> Option<Vec<(String, JsValue)>> {
    let object = value.dyn_ref::<Object>().filter(|_| !value.is_array())?;
    let entry = |pair: JsValue| {
        let pair = pair.unchecked_into::<Array>();
        (pair.get(0).as_string().unwrap_or_default(), pair.get(1))
    };
    Some(Object::entries(object).iter().map(entry).collect())
}
