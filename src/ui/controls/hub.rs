//! Fetching a model's file from Hugging Face, or from a mirror of it.

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, Response, Url};

use crate::ui::browser::{self, object};

const HUB: &str = "https://huggingface.co";
/// Enough for the header of a GGUF with the largest vocabulary in use.
const GGUF_RANGE: &str = "bytes=0-33554431";

/// A file in a repository.
struct Location {
    origin: String,
    repository: String,
    revision: String,
    path: String,
}

impl Location {
    /// Reads `owner/name`, or the address of a repository or of a file in one.
    fn parse(typed: &str) -> Option<Self> {
        let typed = typed.trim();
        let bare = ["www.", "huggingface.co/", "hf.co/"]
            .iter()
            .fold(typed, |rest, prefix| rest.strip_prefix(prefix).unwrap_or(rest));
        let url = Url::new_with_base(bare, HUB).ok()?;
        let path = url.pathname();
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let is_verb = |segment: &&str| ["blob", "resolve", "raw", "tree"].contains(segment);
        let (repository, rest) =
            segments.split_at(segments.iter().position(is_verb).unwrap_or(segments.len()));
        let file = match rest {
            ["tree", _, folder @ ..] => [folder, &["config.json"]].concat(),
            [_, _, file @ ..] if !file.is_empty() => file.to_vec(),
            _ => vec!["config.json"],
        };
        // The Hub's other names redirect to it without allowing cross-origin reads.
        let is_alias = ["hf.co", "www.huggingface.co"].contains(&url.hostname().as_str());
        let is_web = url.protocol().starts_with("http") && !typed.contains(' ');
        (is_web && matches!(repository.len(), 1 | 2)).then(|| Self {
            origin: if is_alias { HUB.to_owned() } else { url.origin() },
            repository: repository.join("/"),
            revision: (*rest.get(1).unwrap_or(&"main")).to_owned(),
            path: file.join("/"),
        })
    }
}

pub async fn fetch(typed: &str) -> Result<File, String> {
    let Location { origin, repository, revision, path } = Location::parse(typed)
        .ok_or("Give a repository as owner/name, or its address on Hugging Face.")?;
    let options = match path.rsplit('.').next() {
        Some("json") => object(&[]),
        Some("gguf") => object(&[("headers", object(&[("Range", GGUF_RANGE.into())]))]),
        _ => return Err(format!("{path} is neither a config.json nor a GGUF file.")),
    };
    let offline =
        |_| format!("Could not reach {origin}. Check your connection, or drop the file here.");
    let address = format!("{origin}/{repository}/resolve/{revision}/{path}");
    let request =
        leptos::prelude::window().fetch_with_str_and_init(&address, options.unchecked_ref());
    let response: Response = JsFuture::from(request).await.map_err(offline)?.unchecked_into();
    let code = response.headers().get("X-Error-Code").ok().flatten().unwrap_or_default();
    match response.status() {
        200 if path.contains(".gguf") => Err(format!(
            "{origin} would send all of {path}, not its header. Download it and drop it here."
        )),
        200 | 206 => {
            let content =
                JsFuture::from(response.blob().map_err(offline)?).await.map_err(offline)?;
            // The repository's name is the model's; every config has the same one.
            let name = if path == "config.json" { &repository } else { &path };
            let name = name.rsplit('/').next().unwrap_or_default();
            let suffix = if path == "config.json" { ".json" } else { "" };
            Ok(browser::file(&format!("{name}{suffix}"), &content))
        }
        401 | 403 if code == "GatedRepo" => Err(format!(
            "{repository} is gated. Accept its terms on Hugging Face, \
             download {path} and drop it here."
        )),
        401 | 403 => Err(format!("{repository} does not exist, or is private.")),
        404 => Err(format!(
            "{repository} has no {path} at {revision}. \
             For a GGUF, give the address of the file itself."
        )),
        status => Err(format!("{origin} answered with error {status}. Try again later.")),
    }
}
