//! `throwlight calibrate`

use std::path::PathBuf;

use glam::UVec2;
use serde_json::json;

use super::terminal;
use crate::attribute::{AttributeType, Kind};
use crate::mapping::{Calibration, Frame, calibrate};
use crate::problem::{Error, Place, Problem};
use crate::show::venue::VenueText;
use crate::show::{Settings, Venue};

#[derive(clap::Args)]
pub struct Arguments {
    /// A venue file whose outputs each have six or more [[output.point]]
    venue: PathBuf,
    /// Print a line of JSON for each output
    #[arg(long)]
    json: bool,
}

fn as_json(name: &str, solved: &Calibration) -> String {
    let Calibration { projector, errors, rms, strays, .. } = solved;
    let line = json!({
        "output": name,
        "position": Kind::Vec3.write(&projector.position.into_value()),
        "rotation": Kind::Vec3.write(&projector.rotation.into_value()),
        "fov": Kind::Float.write(&projector.fov.into_value()),
        "shift": Kind::Vec2.write(&projector.shift.into_value()),
        "rms_px": rms,
        "errors_px": errors,
        "misplaced": strays.iter().map(|index| index + 1).collect::<Vec<_>>(),
    });
    line.to_string()
}

fn as_words(name: &str, solved: &Calibration) -> String {
    let Calibration { projector, errors, rms, strays, .. } = solved;
    let point = |(index, error): (usize, &f64)| {
        format!(
            "\n  point {}: {error:.2} px{}",
            index + 1,
            if strays.contains(&index) { ", left out" } else { "" }
        )
    };
    let (points, fov): (String, _) = (errors.iter().enumerate().map(point).collect(), projector.fov);
    format!(
        "{name}: at {:.3}, fov {fov:.2}, shift {:.3}, error {rms:.2} px RMS{points}",
        projector.position, projector.shift
    )
}

pub fn run(arguments: &Arguments) -> Result<(), Error> {
    let mut venue = Venue::open(&arguments.venue)?;
    let (mut text, place) = (VenueText::of(&venue)?, Place::file(arguments.venue.display()));
    let (mut problems, mut has_solved) = (Vec::new(), false);
    for (index, output) in venue.outputs.iter().enumerate().filter(|(_, output)| !output.pairs.is_empty()) {
        let fault = |message: String| place.problem(format!("output `{}`: {message}", output.name));
        let size: UVec2 = output.size.unwrap_or(Settings::default().size);
        let solved = match calibrate(&output.pairs, Frame::new(output, size)) {
            Ok(solved) => solved,
            Err(message) => {
                problems.push(fault(message));
                continue;
            }
        };
        terminal::result(if arguments.json { as_json } else { as_words }(&output.name, &solved))?;
        if output.size.is_none() {
            terminal::message(
                "warning",
                &fault(format!(
                    "it has no `size`, so its pixels are taken as those of {}x{}",
                    size.x, size.y
                )),
            );
        }
        for (stray, pair) in solved.strays.iter().map(|stray| (*stray, output.pairs[*stray])) {
            let message = format!(
                "point {} at {} is {:.1} px off, and was left out; place it again",
                stray + 1,
                pair.world,
                solved.errors[stray]
            );
            terminal::message("warning", &fault(message));
        }
        if solved.is_sound {
            text.set_projector(index, &solved.projector).map_err(Problem::new)?;
            has_solved = true;
        } else {
            let worst = (0..solved.errors.len())
                .max_by(|a, b| solved.errors[*a].total_cmp(&solved.errors[*b]))
                .unwrap_or(0);
            let advice = "check the model's measures, or add points so that the wrong one stands out";
            problems.push(fault(format!(
                "not saved, as the points disagree by {:.1} px, point {} the most; {advice}",
                solved.rms,
                worst + 1
            )));
        }
    }
    if has_solved {
        text.save(&mut venue)?;
    } else if problems.is_empty() {
        problems.push(place.problem(
            "no output has points; add six or more [[output.point]], each with `world` and `pixel`",
        ));
    }
    Error::unless_empty(problems)
}
