//! The venue file: where a show plays.

use std::path::Path;

use glam::{UVec2, Vec2};

use super::table::{self, Table};
use super::{folder, parse_size};
use crate::attribute::{AttributeType, Declared, Kind, Literal, Rectangle, attributes, describe};
use crate::media::MediaFile;
use crate::name::{self, Names};
use crate::problem::{Error, Problem};

/// Four points in 0..1, clockwise from the top left, that form a convex shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corners(pub [Vec2; 4]);

impl Corners {
    pub const WHOLE: Self = Self([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]);

    fn parse(literal: &Literal) -> Result<Self, String> {
        let points = literal.as_array().and_then(|points| <&[Literal; 4]>::try_from(points.as_slice()).ok());
        let points = points.ok_or_else(|| {
            format!(
                "expected four points, like [[0, 0], [1, 0], [1, 1], [0, 1]], found {}",
                describe(literal)
            )
        })?;
        let mut corners = [Vec2::ZERO; 4];
        for (corner, point) in corners.iter_mut().zip(points) {
            *corner = Vec2::from_value(&Kind::Vec2.parse(point)?);
            if corner.abs().max_element() > 16.0 {
                return Err(format!(
                    "{} is far off the output; corners run 0..1, not in pixels",
                    describe(point)
                ));
            }
        }
        let edge = |index: usize| corners[(index + 1) % 4] - corners[index % 4];
        let turns = [0, 1, 2, 3].map(|index| edge(index).perp_dot(edge(index + 1)));
        // Anticlockwise corners mirror the picture, as rear projection needs.
        if turns.iter().all(|turn| *turn > 1e-7) || turns.iter().all(|turn| *turn < -1e-7) {
            return Ok(Self(corners));
        }
        Err("these cross, fold in or lie on one line; list them clockwise from the top left".into())
    }
}

/// A display, by its name or by its number in `throwlight devices`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DisplayChoice {
    Name(String),
    Number(usize),
}

impl From<&str> for DisplayChoice {
    fn from(text: &str) -> Self {
        text.trim().parse().map_or_else(|_| Self::Name(text.trim().into()), Self::Number)
    }
}

attributes! {
    struct SurfaceAttributes {
        /// The part of the canvas that it shows: x, y, width, height.
        crop: Rectangle = Rectangle::WHOLE;
    }
}

/// A part of the canvas, pinned on the output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub crop: Rectangle,
    pub corners: Corners,
}

/// The projector: which display it is, and where the canvas lands on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Venue {
    pub(crate) name: String,
    pub(crate) display: Option<DisplayChoice>,
    /// In a window, headless or rendered; by default, the canvas size.
    pub(crate) size: Option<UVec2>,
    /// With none, the whole canvas is fitted to the output.
    pub(crate) surface: Option<Surface>,
    /// Pins the output as a whole, after its surface.
    pub(crate) corners: Corners,
}

impl Default for Venue {
    fn default() -> Self {
        Self { name: "output".into(), display: None, size: None, surface: None, corners: Corners::WHOLE }
    }
}

fn read_surface(mut table: Table<'_>) -> Surface {
    table.name(&mut Names::default());
    table.text("label");
    let SurfaceAttributes { crop } = table.unwired(SurfaceAttributes::schema()).read();
    if crop.size().min_element() < 1e-4 {
        table.report("crop", "`crop` leaves nothing of the canvas");
    }
    let corners = table.parse("corners", Corners::parse).unwrap_or(Corners::WHOLE);
    table.finish("surface");
    Surface { crop, corners }
}

fn read_output(mut table: Table<'_>) -> Venue {
    table.text("label");
    let venue = Venue {
        name: table.name(&mut Names::default()).unwrap_or(Venue::default().name),
        display: table.parse("display", |literal| match literal {
            Literal::String(name) => Ok(name.as_str().into()),
            _ => (literal.as_u64().map(|number| DisplayChoice::Number(number as usize))).ok_or_else(|| {
                "expected a display's name or number, as `throwlight devices` lists them".into()
            }),
        }),
        size: table.parse("size", parse_size),
        surface: table.tables("surface", 1).pop().map(read_surface),
        corners: table.parse("corners", Corners::parse).unwrap_or(Corners::WHOLE),
    };
    table.finish("output");
    venue
}

impl Venue {
    /// Reads a venue file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&MediaFile::on_disk(path.as_ref())?)
    }

    /// The `venue.toml` in or beside `show`, or the default if there is none.
    pub fn beside(show: impl AsRef<Path>) -> Result<Self, Error> {
        let show = MediaFile::on_disk(show.as_ref()).ok();
        let folder = show.as_ref().and_then(|show| show.path().ancestors().find(|path| !path.is_file()));
        match folder.and_then(|folder| folder::find(folder, "venue.toml")) {
            Some(file) => Self::read(&file?),
            None => Ok(Self::default()),
        }
    }

    fn read(file: &MediaFile) -> Result<Self, Error> {
        let (venue, problems) = table::read_file(file, |mut root| {
            let venue = root.tables("output", 1).pop().map(read_output);
            root.finish("venue");
            venue.unwrap_or_default()
        })?;
        Error::unless_empty(problems).map(|()| venue)
    }

    /// Refuses an output name that the venue does not have.
    pub(crate) fn check_output(&self, wanted: &str) -> Result<(), Problem> {
        let is_known = name::fold(wanted) == name::fold(&self.name);
        is_known.then_some(()).ok_or_else(|| Problem::new(name::unknown("output", wanted, [&self.name])))
    }
}
