//! Addresses on Hugging Face or a mirror of it, and which of a repository's files hold a model.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::config::{self, QUANTIZATION_FILES};
use super::gguf::part_names;

const HUB: &str = "https://huggingface.co";
/// These redirect to the Hub without allowing cross-origin reads.
const HUB_NAMES: [&str; 3] = ["huggingface.co", "www.huggingface.co", "hf.co"];
const CONFIG: &str = "config.json";
/// What llama.cpp and Ollama take from a repository when no format is named.
const USUAL_TAG: &str = "Q4_K_M";
const MOST_OFFERED: usize = 30;
const MOST_PARTS: usize = 200;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub origin: String,
    pub repository: String,
    pub revision: String,
    /// A file, a folder with its closing slash, or nothing for the whole repository.
    path: String,
    /// What follows the colon in `owner/name:Q4_K_M`.
    tag: Option<String>,
}

/// One request for a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Download {
    pub path: String,
    pub url: String,
    /// The name to import it under, from which the model takes its own.
    pub name: String,
    /// For a GGUF, how many bytes from its start are enough for the header.
    pub head_bytes: Option<u32>,
}

impl Address {
    /// Reads `owner/name`, `owner/name:TAG`, or the address of a repository, a folder or a file.
    pub fn parse(typed: &str) -> Option<Self> {
        let typed = typed.trim().split('#').next()?;
        let (location, query) = typed.split_once('?').unwrap_or((typed, ""));
        let (origin, path) = split_origin(location)?;
        let segments: Vec<_> = path.split('/').filter(|it| !it.is_empty()).map(decoded).collect();
        let is_verb = |it: &String| ["blob", "resolve", "raw", "tree"].contains(&it.as_str());
        let (repository, rest) =
            segments.split_at(segments.iter().position(is_verb).unwrap_or(segments.len()));
        let named = repository.join("/");
        let (name, tag) = named.split_once(':').unwrap_or((&named, ""));
        let shown = query.split('&').find_map(|pair| pair.strip_prefix("show_file_info="));
        let path = match (shown, rest) {
            (Some(file), _) => decoded(file),
            (_, [verb, _, folder @ ..]) if verb == "tree" => {
                folder.iter().flat_map(|it| [it, "/"]).collect()
            }
            _ => rest.get(2..).unwrap_or_default().join("/"),
        };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
        let climbs = [name, &path].iter().any(|it| it.split('/').any(|part| part == ".."));
        (matches!(repository.len(), 1 | 2) && name.chars().all(is_plain) && !climbs).then(|| Self {
            origin,
            repository: name.to_owned(),
            revision: rest.get(1).map_or("main", String::as_str).to_owned(),
            path,
            tag: Some(tag.to_owned()).filter(|it| !["", "latest"].contains(&it.as_str())),
        })
    }

    /// Where the repository's files are listed, unless the address names its file.
    pub fn listing_url(&self) -> Option<String> {
        let Self { origin, repository, revision, .. } = self;
        let revision = encoded(revision);
        (!self.names_file())
            .then(|| format!("{origin}/api/models/{repository}/revision/{revision}"))
    }

    /// The files to import, given the text at [`Self::listing_url`] if it could be read.
    pub fn downloads(&self, listing: Option<&str>) -> Result<Vec<Download>, String> {
        let listing = listing.and_then(|it| config::parse(it.as_bytes()).ok()).unwrap_or_default();
        let listed = listing["siblings"].as_array().into_iter().flatten();
        let paths = listed.filter_map(|file| file["rfilename"].as_str());
        let files: Vec<_> = paths.filter(|it| it.starts_with(self.folder())).collect();
        let in_folder = |name: &str| format!("{}{name}", self.folder());
        let config = in_folder(CONFIG);
        // A repository of GGUFs often has a config too, which says nothing of their format.
        let has_checkpoint = files.contains(&config.as_str())
            && files.iter().any(|it| matches!(extension(it), "safetensors" | "bin"));
        let ggufs: Vec<_> = files.iter().copied().filter(|it| begins_gguf_model(it)).collect();
        let first = if self.names_file() {
            self.path.clone()
        } else if self.path == config {
            config
        } else if self.tag.is_some() || !ggufs.is_empty() && !has_checkpoint {
            self.choose(&ggufs)?.to_owned()
        } else {
            config
        };
        let paths = match (extension(&first), part_names(&first)) {
            (_, Some(parts)) if parts.len() <= MOST_PARTS => parts,
            ("gguf", _) => vec![first],
            ("json", _) => {
                let beside = QUANTIZATION_FILES.map(in_folder).into_iter();
                [first]
                    .into_iter()
                    .chain(beside.filter(|it| files.contains(&it.as_str())).take(1))
                    .collect()
            }
            _ => return Err(format!("{first} is neither a config.json nor a GGUF file.")),
        };
        Ok(paths.into_iter().enumerate().map(|(part, path)| self.download(path, part)).collect())
    }

    /// Whether it names a file that needs no other, beyond the parts that its name implies.
    fn names_file(&self) -> bool {
        self.path != self.folder() && file_name(&self.path) != CONFIG
    }

    fn folder(&self) -> &str {
        &self.path[..self.path.len() - file_name(&self.path).len()]
    }

    fn choose<'a>(&self, ggufs: &[&'a str]) -> Result<&'a str, String> {
        let (repository, tag) = (&self.repository, self.tag.as_deref());
        let mut matching: Vec<_> =
            ggufs.iter().copied().filter(|it| has_tag(it, tag.unwrap_or(USUAL_TAG))).collect();
        // `Q4_K_M` is the plain file, where there is a `UD-Q4_K_M` as well.
        let shortest = matching.iter().map(|it| stem(it).len()).min();
        matching.retain(|it| Some(stem(it).len()) == shortest);
        let offer = |files: &[&str]| {
            let mut names: Vec<_> = files.iter().take(MOST_OFFERED).map(|it| stem(it)).collect();
            names.extend((files.len() > MOST_OFFERED).then_some("and more"));
            format!("Write {repository}: and then the end of a file's name: {}.", names.join(", "))
        };
        match (matching.as_slice(), ggufs, tag) {
            ([only], ..) | (_, [only], None) => Ok(only),
            (_, [], _) => Err(format!("No GGUF could be found in {repository}.")),
            ([], _, Some(tag)) => Err(format!("{repository} has no {tag}. {}", offer(ggufs))),
            ([], ..) => Err(format!("{repository} has several GGUFs. {}", offer(ggufs))),
            (several, ..) => Err(format!("{repository} has several GGUFs. {}", offer(several))),
        }
    }

    fn download(&self, path: String, part: usize) -> Download {
        let Self { origin, repository, revision, .. } = self;
        let escaped: Vec<_> = path.split('/').map(encoded).collect();
        let url =
            format!("{origin}/{repository}/resolve/{}/{}", encoded(revision), escaped.join("/"));
        // Only the first part holds the tokenizer, which is up to 32 MiB.
        let head_bytes =
            (extension(&path) == "gguf").then_some(if part == 0 { 32 << 20 } else { 2 << 20 });
        Download { name: format!("{repository}/{path}"), url, head_bytes, path }
    }

    /// What to say when a file's request is answered with this status and `X-Error-Code`.
    pub fn refusal(&self, download: &Download, status: u16, code: &str) -> Option<String> {
        let (Self { origin, repository, revision, .. }, path) = (self, &download.path);
        Some(match status {
            200 if download.head_bytes.is_some() => format!(
                "{origin} would send all of {path}, not its header. Download it and drop it here."
            ),
            200 | 206 => return None,
            401 | 403 if code == "GatedRepo" => format!(
                "{repository} is gated. Accept its terms on Hugging Face, download {path} and \
                 drop it here."
            ),
            401 | 403 => format!("{repository} does not exist, or is private."),
            404 => format!("{repository} has no {path} at {revision}."),
            _ => format!("{origin} answered with error {status}. Try again later."),
        })
    }
}

fn split_origin(location: &str) -> Option<(String, &str)> {
    let (scheme, rest) = location.split_once("://").unwrap_or(("", location));
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    match scheme.to_ascii_lowercase().as_str() {
        _ if HUB_NAMES.iter().any(|name| name.eq_ignore_ascii_case(host)) => {
            Some((HUB.into(), path))
        }
        "" | "hf" => Some((HUB.into(), rest)),
        "http" | "https" => Some((format!("{scheme}://{host}"), path)),
        _ => None,
    }
}

/// Whether it is a language model's only file or first part, and not one of its companions.
fn begins_gguf_model(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    extension(path) == "gguf"
        && !(name.contains("mmproj") || name.starts_with("imatrix") || name.starts_with("mtp-"))
        && part_names(path).is_none_or(|parts| parts.first().is_some_and(|first| first == path))
}

/// Whether the file's name ends in the tag, as a whole word.
fn has_tag(path: &str, tag: &str) -> bool {
    let (name, tag) = (stem(path).to_ascii_lowercase(), stem(tag).to_ascii_lowercase());
    name.strip_suffix(&tag).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
}

/// A GGUF's name without its folder, its part number and its extension.
fn stem(path: &str) -> &str {
    let name = file_name(path).trim_end_matches(".gguf");
    name.rsplit_once("-00001-of-").map_or(name, |(stem, _)| stem)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn extension(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}
