//! `throwlight new`

use std::io::Write;
use std::path::PathBuf;

use super::terminal;
use crate::problem::{Error, Place};

const FILES: [(&str, &str); 3] = [
    ("show.toml", include_str!("../../config/starter/show.toml")),
    ("venue.toml", include_str!("../../config/starter/venue.toml")),
    ("ripples.wgsl", include_str!("../../config/starter/ripples.wgsl")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write it in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: &Arguments) -> Result<(), Error> {
    let existing = FILES.iter().flat_map(|(name, _)| crate::media::same_name(folder, name));
    Error::unless_empty(
        existing
            .map(|path| Place::file(path.display()).problem("exists already; nothing was written"))
            .collect(),
    )?;
    for (name, text) in FILES {
        let path = folder.join(name);
        let written = std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::File::create_new(&path)?.write_all(text.as_bytes()));
        written.map_err(|error| Place::file(path.display()).problem(error))?;
        terminal::result(path.display())?;
    }
    terminal::message("play it with", &format_args!("throwlight run {folder:?}"));
    Ok(())
}
