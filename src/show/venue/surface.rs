//! Surfaces, and the pin, masks and blends that they share with outputs.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use super::MOST_MASKS;
use super::live::{EDGE_BLEND, FIELDS};
use super::points::{Corners, parse_points};
use crate::attribute::{Declared, Literal, Rectangle, WrittenWire, attributes, choices, parse_as};
use crate::media::{self, Image, MediaFile, WarpMesh};
use crate::name::Names;
use crate::problem::{Place, Problem};
use crate::show::parse_size;
use crate::show::table::Table;

attributes! {
    pub struct EdgeBlend {
        /// The share of the picture that ramps to black on the left.
        left: f32 = 0.0, 0.0..=1.0;
        /// At the top.
        top: f32 = 0.0, 0.0..=1.0;
        /// On the right.
        right: f32 = 0.0, 0.0..=1.0;
        /// At the bottom.
        bottom: f32 = 0.0, 0.0..=1.0;
        /// 1 is a straight ramp; more eases its ends.
        curve: f32 = 2.0, 1.0..=8.0;
    }
}

impl Default for EdgeBlend {
    fn default() -> Self {
        Self::defaults()
    }
}

impl EdgeBlend {
    /// Left, top, right and bottom.
    pub fn widths(&self) -> Vec4 {
        Vec4::new(self.left, self.top, self.right, self.bottom)
    }
}

choices! {
    pub enum FillRule {
        EvenOdd = "evenodd",
        NonZero = "nonzero",
    }
}

choices! {
    pub enum ShapeName {
        Quad = "quad",
        Triangle = "triangle",
        Ellipse = "ellipse",
    }
}

attributes! {
    pub struct MaskAttributes {
        /// The width of its soft edge, as a share of the output's height.
        feather: f32 = 0.0, 0.0..=1.0;
        /// Hides what is outside.
        invert: bool = false;
    }
}

attributes! {
    pub struct SurfaceAttributes {
        /// The part of the canvas or feed that it shows: x, y, width, height.
        crop: Rectangle = Rectangle::WHOLE;
        /// How much it hides of what lies under it.
        opacity: f32 = 1.0, 0.0..=1.0;
        /// Which parts of an outline that crosses itself are inside.
        fill: FillRule = FillRule::EvenOdd;
    }
}

/// How much light passes at each pixel of an image, row by row.
#[derive(Debug, PartialEq)]
pub struct Stencil {
    pub size: UVec2,
    pub levels: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    Polygon(Vec<Vec2>),
    /// Closed: each point on the curve is followed by the two handles that lead to the next.
    Bezier(Vec<Vec2>),
    Image(Arc<Stencil>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    pub outline: Outline,
    pub feather: f32,
    pub invert: bool,
}

/// Reads the file that `key` names.
pub(super) fn read_named<T>(
    table: &mut Table<'_>,
    key: &'static str,
    beside: &MediaFile,
    load: impl FnOnce(&MediaFile) -> Result<T, Problem>,
) -> Option<T> {
    let loaded = MediaFile::beside(&table.text(key)?, Some(beside)).and_then(|file| load(&file));
    loaded.map_err(|problem| table.report_problem(problem.seen_from(&table.place(key)))).ok()
}

fn load_stencil(file: &MediaFile) -> Result<Outline, Problem> {
    let Image { size, pixels, .. } = media::load(file)?;
    let grey =
        |&[red, green, blue, _]: &[u8; 4]| ((u16::from(red) + u16::from(green) + u16::from(blue)) / 3) as u8;
    Ok(Outline::Image(Arc::new(Stencil { size, levels: pixels.as_chunks().0.iter().map(grey).collect() })))
}

impl Mask {
    pub fn polygon(points: Vec<Vec2>) -> Self {
        Self { outline: Outline::Polygon(points), feather: 0.0, invert: false }
    }

    fn read(mut table: Table<'_>, file: &MediaFile) -> Option<Self> {
        let MaskAttributes { feather, invert } = table.unwired(MaskAttributes::schema()).read();
        table.text("label");
        if ["points", "bezier", "image"].into_iter().filter(|key| table.has(key)).count() != 1 {
            table.report("", "a mask has one of `points`, `bezier` and `image`");
        } else if table.has("image") && feather > 0.0 {
            table.report("feather", "an image brings its own soft edges; `feather` is for outlines");
        }
        let curve = |literal: &Literal| {
            Some(parse_points(literal, 3)?).filter(|points| points.len() % 3 == 0).ok_or_else(|| {
                "expected points in threes: one on the curve, then the two handles that lead to the next"
                    .into()
            })
        };
        let outline = (table.parse("points", |literal| parse_points(literal, 3)).map(Outline::Polygon))
            .or(table.parse("bezier", curve).map(Outline::Bezier))
            .or(read_named(&mut table, "image", file, load_stencil));
        table.finish("mask");
        Some(Self { outline: outline?, feather, invert })
    }
}

/// What works alike on a surface and on a whole output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trim {
    pub corners: Corners,
    pub masks: Vec<Mask>,
    pub edge_blend: EdgeBlend,
    /// The connections written in the table of its surface or output.
    pub wires: Vec<WrittenWire>,
}

impl Trim {
    /// Reads the attributes `T` of its surface or output too.
    pub(super) fn read<T: Declared>(
        table: &mut Table<'_>,
        least_corners: usize,
        file: &MediaFile,
    ) -> (Self, T) {
        let mut own = table.partly_wired(T::schema(), |key| FIELDS.iter().any(|field| field.path == key));
        let mut wires = own.take_wires().list;
        let read_blend = |mut table: Table<'_>| {
            let mut blend = table.node(EdgeBlend::schema());
            wires.extend(blend.take_wires().list.into_iter().map(|wire| wire.within(EDGE_BLEND)));
            table.finish(EDGE_BLEND);
            blend.read()
        };
        let trim = Self {
            corners: table
                .parse("corners", |literal| Corners::parse(literal, least_corners))
                .unwrap_or_default(),
            masks: table
                .tables("masks", MOST_MASKS)
                .into_iter()
                .filter_map(|mask| Mask::read(mask, file))
                .collect(),
            edge_blend: table.table(EDGE_BLEND).map_or_default(read_blend),
            wires,
        };
        (trim, own.read())
    }
}

/// What is cut from a surface's rectangle.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Quad,
    Triangle,
    Ellipse,
    /// Closed outlines, in 0..1 of the surface.
    Polygon(Vec<Vec<Vec2>>),
}

impl Shape {
    fn parse(literal: &Literal) -> Result<Self, String> {
        let ring = |points| parse_points(points, 3);
        match literal.as_array() {
            Some(rings) if literal[0][0].is_array() => {
                rings.iter().map(ring).collect::<Result<_, _>>().map(Self::Polygon)
            }
            Some(_) => Ok(Self::Polygon(vec![ring(literal)?])),
            None => match parse_as(literal) {
                Ok(ShapeName::Quad) => Ok(Self::Quad),
                Ok(ShapeName::Triangle) => Ok(Self::Triangle),
                Ok(ShapeName::Ellipse) => Ok(Self::Ellipse),
                Err(message) => Err(format!("{message}; for a polygon, list its points")),
            },
        }
    }
}

fn read_mesh(mut table: Table<'_>, file: &MediaFile) -> Option<WarpMesh> {
    let is_smooth = table.get("smooth").unwrap_or(false);
    let mesh = if table.has("file") {
        read_named(&mut table, "file", file, WarpMesh::load)
    } else {
        let size = table.parse("size", |literal| {
            parse_size(literal)
                .ok()
                .filter(|size| size.min_element() >= 2 && size.max_element() <= 256)
                .ok_or_else(|| "expected how many points across and down, each 2 to 256".into())
        });
        if !table.has("size") {
            table.report("", "a mesh needs a `size`, like [4, 4], or a `file`");
        }
        let mut grid = |key| {
            table.parse(key, |literal| match (parse_points(literal, 4)?, size) {
                (points, Some(size)) if points.len() != size.element_product() as usize => Err(format!(
                    "a mesh of {} by {} has {} points, not {}",
                    size.x,
                    size.y,
                    size.element_product(),
                    points.len()
                )),
                (points, _) => Ok(points),
            })
        };
        let (points, uvs) = (grid("points"), grid("uvs"));
        size.map(WarpMesh::even).map(|even| WarpMesh { points: points.unwrap_or(even.points), uvs, ..even })
    };
    table.finish("mesh");
    mesh.map(|mesh| WarpMesh { is_smooth, ..mesh })
}

/// A part of the canvas or of a feed, pinned on the output.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub name: Option<String>,
    pub feed: Option<Arc<str>>,
    pub crop: Rectangle,
    pub opacity: f32,
    pub shape: Shape,
    pub fill: FillRule,
    pub mesh: Option<Arc<WarpMesh>>,
    pub trim: Trim,
    /// Where it names its feed.
    pub place: Option<Place>,
}

impl Surface {
    /// The whole canvas, pinned to `corners`.
    pub fn at(corners: Corners) -> Self {
        let SurfaceAttributes { crop, opacity, fill } = SurfaceAttributes::defaults();
        let trim = Trim { corners, ..Trim::default() };
        Self {
            name: None,
            feed: None,
            crop,
            opacity,
            shape: Shape::Quad,
            fill,
            mesh: None,
            trim,
            place: None,
        }
    }

    pub(super) fn read(mut table: Table<'_>, names: &mut Names, file: &MediaFile) -> Self {
        table.text("label");
        let (trim, SurfaceAttributes { crop, opacity, fill }) = Trim::read(&mut table, 3, file);
        if crop.size().min_element() < 1e-4 {
            table.report("crop", "`crop` leaves nothing of the canvas");
        }
        let feed = table.text("feed");
        let own_shape = if trim.corners.0.len() == 3 { Shape::Triangle } else { Shape::Quad };
        let surface = Self {
            name: table.name(names),
            place: feed.as_ref().map(|_| table.place("feed")),
            feed,
            crop,
            opacity,
            shape: table.parse("shape", Shape::parse).unwrap_or(own_shape),
            fill,
            mesh: table.table("mesh").and_then(|mesh| read_mesh(mesh, file)).map(Arc::new),
            trim,
        };
        table.finish("surface");
        surface
    }
}
