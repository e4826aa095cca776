//! Embeds `profiles/`: each folder's TOML files become one JSON object of profiles by id, so that
//! the engine carries no TOML parser and a new profile is only a new file.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=profiles");
    for folder in fs::read_dir("profiles")? {
        let folder = folder?.path();
        if let Some(name) = folder.file_name().filter(|_| folder.is_dir()) {
            let (out, profiles) = (Path::new(&env::var("OUT_DIR")?).join(name), merge(&folder)?);
            fs::write(out.with_extension("json"), serde_json::to_string(&profiles)?)?;
            // Listing the ids then links none of the profiles.
            let ids: Vec<_> = profiles.keys().map(String::as_str).collect();
            fs::write(out.with_extension("ids"), ids.join("\n"))?;
        }
    }
    Ok(())
}

fn merge(folder: &Path) -> Result<toml::Table, Box<dyn Error>> {
    let mut merged = toml::Table::new();
    for file in fs::read_dir(folder)? {
        let file = file?.path();
        if file.extension().is_none_or(|extension| extension != "toml") {
            continue;
        }
        let profiles: toml::Table = fs::read_to_string(&file)?
            .parse()
            .map_err(|error| format!("{}: {error}", file.display()))?;
        for (id, profile) in profiles {
            if merged.insert(id.clone(), profile).is_some() {
                return Err(format!("{}: `{id}` is defined twice", file.display()).into());
            }
        }
    }
    Ok(merged)
}
