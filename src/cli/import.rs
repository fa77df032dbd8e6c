//! `throwlight import`

use std::path::{Path, PathBuf};

use super::{new, terminal};
use crate::import::Draft;
use crate::media::MediaFile;
use crate::problem::{Error, Printable};
use crate::show::Venue;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Resolume Advanced Output preset, an MPCDI file, a Bourke warp mesh or an SVG of outlines
    file: PathBuf,
    /// The venue file to write; meshes and blend maps go beside it
    #[arg(short = 'o', value_name = "VENUE")]
    venue: PathBuf,
}

pub fn run(Arguments { file, venue }: &Arguments) -> Result<(), Error> {
    let draft =
        Draft::read(&MediaFile::on_disk(file)?, &venue.file_stem().unwrap_or_default().to_string_lossy())?;
    let (name, text) = (venue.file_name().unwrap_or_default().to_string_lossy(), draft.to_text());
    let beside = draft.files.iter().map(|(name, content)| (name.as_str(), content.as_slice()));
    new::write_all(
        venue.parent().unwrap_or(Path::new("")),
        &[(&*name, text.as_bytes())].into_iter().chain(beside).collect::<Vec<_>>(),
    )?;
    draft.lost.iter().for_each(|lost| terminal::message("not carried over", &Printable(lost)));
    if let Some(size) = draft.canvas {
        terminal::message("note", &format_args!("it was made for a show of size = [{}, {}]", size.x, size.y));
    }
    // What is past a venue's limits is reported at its line, where it can be mended.
    Venue::open(venue).map(drop)
}
