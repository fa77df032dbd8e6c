//! `throwlight new`

use std::io::Write;
use std::path::{Path, PathBuf};

use glam::UVec2;

use super::{shared, terminal};
use crate::problem::{Error, Place, Problem};
use crate::show::parse_size;
use crate::show::venue::{MOST_OUTPUTS, numbers};

const SHOW: &str = include_str!("../../config/starter/show.toml");
const VENUE: &str = include_str!("../../config/starter/venue.toml");
const SHADER: &str = include_str!("../../config/starter/ripples.wgsl");

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write it in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Lay out a blended wall of this many projectors across and down
    #[arg(long, value_name = "NxM", value_parser = wall)]
    wall: Option<UVec2>,
    /// The share of a projector's picture that each neighbour overlaps
    #[arg(long, value_name = "SHARE", default_value = "0.2", requires = "wall", value_parser = overlap)]
    overlap: f64,
    /// Each projector's size
    #[arg(long, value_name = "WxH", default_value = "1920x1080", requires = "wall", value_parser = shared::size)]
    projector: UVec2,
}

fn wall(text: &str) -> Result<UVec2, String> {
    let counts = shared::size(text).ok().filter(|counts| counts.element_product() as usize <= MOST_OUTPUTS);
    counts.ok_or(format!("expected projectors across and down, like 3x1, and at most {MOST_OUTPUTS} in all"))
}

fn overlap(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=0.5).contains(share)).ok_or("expected a share from 0 to 0.5")
}

/// The canvas size and the venue for a wall on which each canvas pixel is one of a projector.
fn lay_out(counts: UVec2, projector: UVec2, overlap: f64) -> Result<(UVec2, String), Problem> {
    let shared = (projector.as_dvec2() * overlap).floor().as_uvec2();
    let canvas = (projector - shared) * counts + shared;
    parse_size(&canvas.to_array().into())
        .map_err(|message| Problem::new(format!("the wall's canvas is too large: {message}")))?;
    let (part, ramp) = (projector.as_dvec2() / canvas.as_dvec2(), shared.as_dvec2() / projector.as_dvec2());
    let mut venue = format!(
        "# A blended wall of {} by {} projectors, named by row and column from the top left.\n\
         # Name each one's display. Then press T for the test card and M to drag its corners into line.\nformat = 1\n",
        counts.x, counts.y
    );
    for at in (0..counts.y).flat_map(|row| (0..counts.x).map(move |column| UVec2::new(column, row))) {
        let corner = ((projector - shared) * at).as_dvec2() / canvas.as_dvec2();
        let sides = [
            ("left", at.x > 0, ramp.x),
            ("top", at.y > 0, ramp.y),
            ("right", at.x + 1 < counts.x, ramp.x),
            ("bottom", at.y + 1 < counts.y, ramp.y),
        ];
        let blended = sides.into_iter().filter(|(_, has_neighbour, _)| *has_neighbour);
        let blend: toml_edit::InlineTable =
            blended.map(|(side, _, width)| (side, crate::show::venue::number(width))).collect();
        venue += &format!(
            "\n[[output]]\nname = \"r{}c{}\"\n# display = \"HDMI-1\"\nsize = {projector}\ngamma = 2.2\nblack_level = 0\n\
             corners = [[0, 0], [1, 0], [1, 1], [0, 1]]\nedge_blend = {blend}\n\n[[output.surface]]\ncrop = {}\n",
            at.y + 1,
            at.x + 1,
            numbers([corner.x, corner.y, part.x, part.y])
        );
    }
    Ok((canvas, venue))
}

/// Writes new files and prints their paths, unless any of them exists.
pub fn write_all(folder: &Path, files: &[(&str, &[u8])]) -> Result<(), Error> {
    let existing = files.iter().flat_map(|(name, _)| crate::media::same_name(folder, name));
    Error::unless_empty(
        existing
            .map(|path| Place::file(path.display()).problem("exists already; nothing was written"))
            .collect(),
    )?;
    for (name, content) in files {
        let path = folder.join(name);
        let written = std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::File::create_new(&path)?.write_all(content));
        written.map_err(|error| Place::file(path.display()).problem(error))?;
        terminal::result(path.display())?;
    }
    Ok(())
}

pub fn run(Arguments { folder, wall, overlap, projector }: &Arguments) -> Result<(), Error> {
    let (show, venue) = match wall.map(|counts| lay_out(counts, *projector, *overlap)).transpose()? {
        Some((canvas, venue)) => (SHOW.replacen("[1920, 1080]", &canvas.to_string(), 1), venue),
        None => (SHOW.into(), VENUE.into()),
    };
    write_all(
        folder,
        &[
            ("show.toml", show.as_bytes()),
            ("venue.toml", venue.as_bytes()),
            ("ripples.wgsl", SHADER.as_bytes()),
        ],
    )?;
    terminal::message("play it with", &format_args!("throwlight run {folder:?}"));
    Ok(())
}
