//! SVG drawings and text, drawn at whatever size they are shown.

use std::sync::{Arc, LazyLock};

use fast_image_resize::{FilterType, PixelType};
use glam::{UVec2, Vec2};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, fontdb, roxmltree};

use super::{Image, resample};
use crate::attribute::{Color, attributes, choices};
use crate::media::{MediaFile, loader, svg_limits};
use crate::name;
use crate::problem::Problem;

const MOST_FILE_MEGABYTES: u64 = 64;
const MOST_LETTERS: usize = 10_000;
const MOST_TILE_PIXELS: f32 = 8192.0 * 8192.0;
const DEFAULT_FAMILY: &str = "DejaVu Sans";
/// The share of the canvas that text may span before it is made smaller.
const ROOM: f32 = 0.94;

choices! {
    pub enum Align {
        Left = "left",
        Center = "center",
        Right = "right",
    }
}

attributes! {
    pub struct Lettering {
        /// What it says; a new line starts a new line.
        text: Arc<str> = Arc::default();
        /// A family that is installed, or a font file. Left empty: the built-in DejaVu Sans.
        font: Arc<str> = Arc::default();
        /// The font's size, as a share of the canvas height. Text that would not fit is made smaller.
        font_size: f32 = 0.15, 0.001..=2.0;
        /// The colour of the letters.
        color: Color = Color::WHITE;
        /// Heavier letters.
        bold: bool = false;
        /// Slanted letters.
        italic: bool = false;
        /// How its lines line up with each other.
        align: Align = Align::Center;
        /// From one line to the next, in font sizes.
        line_spacing: f32 = 1.2, 0.0..=10.0;
    }
}

static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    use dejavu::sans::{bold, bold_oblique, oblique, regular};
    let mut fonts = fontdb::Database::new();
    // First, so that they win over an installed copy and look the same everywhere.
    for font in [regular(), bold(), oblique(), bold_oblique()] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(font)));
    }
    fonts.load_system_fonts();
    fonts.set_sans_serif_family(DEFAULT_FAMILY);
    // Whatever is missing falls back on the serif family.
    let serif = ["Times New Roman", "DejaVu Serif"].into_iter().find_map(|name| installed(&fonts, name));
    fonts.set_serif_family(serif.unwrap_or(DEFAULT_FAMILY.into()));
    Arc::new(fonts)
});

fn families(fonts: &fontdb::Database) -> impl Iterator<Item = &String> {
    fonts.faces().flat_map(|face| &face.families).map(|(family, _)| family)
}

fn installed(fonts: &fontdb::Database, wanted: &str) -> Option<String> {
    families(fonts).find(|family| name::same(family, wanted)).cloned()
}

impl Lettering {
    /// The file of an installed family's face. `None` also for the font that is built in.
    pub fn installed_font(family: &str, is_bold: bool, is_italic: bool) -> Option<std::path::PathBuf> {
        let family = installed(&FONTS, family).filter(|family| family != DEFAULT_FAMILY)?;
        let query = fontdb::Query {
            families: &[fontdb::Family::Name(&family)],
            weight: if is_bold { fontdb::Weight::BOLD } else { fontdb::Weight::NORMAL },
            style: if is_italic { fontdb::Style::Italic } else { fontdb::Style::Normal },
            ..Default::default()
        };
        match &FONTS.face(FONTS.query(&query)?)?.source {
            fontdb::Source::File(path) => Some(path.clone()),
            _ => None,
        }
    }
}

/// The fonts to draw with, and the family that `font` names.
fn find_font(font: &str, base: Option<&MediaFile>) -> Result<(Arc<fontdb::Database>, String), Problem> {
    if !["ttf", "otf", "ttc"].contains(&loader::extension(font.as_ref()).as_str()) {
        let family = installed(&FONTS, if font.is_empty() { DEFAULT_FAMILY } else { font });
        let hint = || name::suggestion(font, families(&FONTS));
        let missing = || Problem::new(format!("no font is called `{font}`{}", hint().unwrap_or_default()));
        return Ok((FONTS.clone(), family.ok_or_else(missing)?));
    }
    let (file, mut fonts) = (MediaFile::beside(font, base)?, fontdb::Database::new());
    fonts.load_font_data(file.read(MOST_FILE_MEGABYTES)?);
    let family =
        families(&fonts).next().cloned().ok_or_else(|| file.place().problem("this is not a font"))?;
    let others = FONTS.faces().filter(|face| face.families.iter().all(|(other, _)| *other != family));
    others.for_each(|face| _ = fonts.push_face_info(face.clone()));
    Ok((Arc::new(fonts), family))
}

fn escaped(text: &str) -> String {
    let letter = |letter: char| match letter {
        '\t' => " ".into(),
        '\u{fffe}' | '\u{ffff}' => String::new(),
        _ if letter.is_control() => String::new(),
        '&' | '<' | '>' | '"' | '\'' => format!("&#{};", u32::from(letter)),
        _ => letter.to_string(),
    };
    text.chars().map(letter).collect()
}

/// The line of a curve that must not be drawn. What is not XML is left for usvg to judge.
fn vast_curve(bytes: &[u8]) -> Option<usize> {
    let unpacked = usvg::decompress_svgz(bytes).ok();
    let text = std::str::from_utf8(unpacked.as_deref().unwrap_or(bytes)).ok()?;
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options).ok()?;
    Some(document.text_pos_at(svg_limits::vast_curve(&document)?).row as usize)
}

/// A picture that has no pixels yet.
pub struct Drawing {
    tree: usvg::Tree,
    /// From the tree's units to those of `size`.
    placed: Transform,
    /// The area of its largest pattern's tile, over its own.
    tile_share: f32,
    pub size: Vec2,
    /// Why any part is left out.
    pub warnings: Vec<Problem>,
}

impl Drawing {
    pub fn load(file: &MediaFile) -> Result<Self, Problem> {
        let fonts = usvg::FontdbResolver::new(|| FONTS.clone());
        let warnings = std::sync::Mutex::new(Vec::new());
        let note =
            |problem: Problem| warnings.lock().map(|mut all| all.push(problem.seen_from(&file.place())));
        let embedded = |mime: &str,
                        bytes: Arc<Vec<u8>>,
                        options: &usvg::Options,
                        resolvers: &usvg::Resolvers<'_>| {
            if vast_curve(&bytes).is_some() {
                note(Problem::new(format!("a drawing within it is left out: {}", svg_limits::VAST_CURVE)))
                    .ok();
                return None;
            }
            usvg::ImageHrefResolver::default_data_resolver()(mime, bytes, options, resolvers)
        };
        // Through `sibling`, which bounds the read and knows no network. A drawing within is not followed.
        let linked = |href: &str, options: &usvg::Options, resolvers: &usvg::Resolvers<'_>| {
            let name = percent_encoding::percent_decode_str(href).decode_utf8_lossy();
            let bytes =
                MediaFile::beside(&name, Some(file)).and_then(|image| image.read(MOST_FILE_MEGABYTES));
            let mime = if name.to_lowercase().ends_with(".svg") { "image/svg+xml" } else { "text/plain" };
            embedded(mime, Arc::new(bytes.map_err(note).ok()?), options, resolvers)
        };
        let image_href =
            usvg::ImageHrefResolver { resolve_string: Box::new(linked), resolve_data: Box::new(embedded) };
        let options = usvg::Options { font_family: DEFAULT_FAMILY.into(), ..Default::default() };
        let bytes = file.read(MOST_FILE_MEGABYTES)?;
        let text = encoding_rs::Encoding::for_bom(&bytes).map(|(encoding, _)| encoding.decode(&bytes).0);
        let bytes = text.as_ref().map_or(bytes.as_slice(), |text| text.as_bytes());
        if let Some(line) = vast_curve(bytes) {
            return Err(file.place().at_line(line).problem(svg_limits::VAST_CURVE));
        }
        let tree = usvg::Tree::from_data(bytes, &options, &usvg::Resolvers { image_href, font: &fonts });
        let tree = tree.map_err(|error| match error {
            usvg::Error::ParsingFailed(error) if error != roxmltree::Error::NoRootNode => file
                .place()
                .at_line(error.pos().row as usize)
                .problem(format!("cannot read this SVG: {error}")),
            error => file.place().problem(format!("cannot read this SVG: {error}")),
        })?;
        let size = Vec2::new(tree.size().width(), tree.size().height());
        let tile_share = svg_limits::largest_tile(tree.root()) / size.element_product();
        if tile_share * 1024.0 * 1024.0 > MOST_TILE_PIXELS {
            let why = format!("a pattern's tile is {tile_share:.0} times as large as the drawing");
            note(Problem::new(format!("{why}, which may therefore be blurred; make the tile smaller"))).ok();
        }
        let warnings = warnings.into_inner().unwrap_or_default();
        Ok(Self { tree, placed: Transform::identity(), tile_share, size, warnings })
    }

    /// Text in the middle of a picture of the canvas's shape. A font that is missing gives the default.
    pub fn of_text(lettering: &Lettering, canvas: UVec2, base: Option<&MediaFile>) -> Result<Self, Problem> {
        let Lettering { text, font, font_size, color, bold, italic, align, line_spacing } = lettering;
        if text.chars().nth(MOST_LETTERS).is_some() {
            return Err(Problem::new(format!("`text` is longer than the limit of {MOST_LETTERS} letters")));
        }
        let mut warnings = Vec::new();
        let (fonts, family) = find_font(font.trim(), base).or_else(|problem| {
            warnings.push(problem);
            find_font("", None)
        })?;
        let (size, em) = (canvas.as_vec2(), font_size * canvas.y as f32);
        let line = |(index, line): (usize, &str)| {
            // The layout takes every line to run left to right; an isolate lets the line's own letters decide.
            format!("<text y='{}'>\u{2068}{}\u{2069}</text>", index as f32 * line_spacing * em, escaped(line))
        };
        let [red, green, blue, _] = (color.0 * 255.0).round().to_array();
        let svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' xml:space='preserve' font-size='{em}' \
             font-family='\"{}\"' font-weight='{}' font-style='{}' text-anchor='{}' \
             fill='rgb({red},{green},{blue})' fill-opacity='{}'>{}</svg>",
            size.x,
            size.y,
            escaped(&family),
            if *bold { "bold" } else { "normal" },
            if *italic { "italic" } else { "normal" },
            ["start", "middle", "end"][*align as usize],
            color.0.w,
            text.lines().enumerate().map(line).collect::<String>(),
        );
        let resolvers = usvg::Resolvers { font: &usvg::FontdbResolver::new(|| fonts), ..Default::default() };
        let tree = usvg::Tree::from_str(&svg, &Default::default(), &resolvers).map_err(Problem::new)?;
        let bounds = tree.root().bounding_box().map(|it| [[it.x(), it.y()], [it.width(), it.height()]]);
        let [corner, extent] = bounds.unwrap_or([[1.0; 2]; 2]).map(Vec2::from);
        let scale = (size * ROOM / extent).min_element().min(1.0);
        let shift = size / 2.0 - (corner + extent / 2.0) * scale;
        Ok(Self {
            tree,
            placed: Transform::from_row(scale, 0.0, 0.0, scale, shift.x, shift.y),
            tile_share: 0.0,
            size,
            warnings,
        })
    }

    /// Stretched over `size`, whose sides are at least 1.
    pub fn draw(&self, size: UVec2) -> Image {
        let room = (MOST_TILE_PIXELS / self.tile_share / size.as_vec2().element_product()).sqrt().min(1.0);
        let drawn = (size.as_vec2() * room).as_uvec2();
        let Some(mut pixmap) = Pixmap::new(drawn.x, drawn.y) else {
            return Image::from_premultiplied(size, vec![0; 4 * size.x as usize * size.y as usize]);
        };
        let scale = drawn.as_vec2() / self.size;
        resvg::render(&self.tree, self.placed.post_scale(scale.x, scale.y), &mut pixmap.as_mut());
        let enlarged = (drawn != size)
            .then(|| resample(pixmap.data(), PixelType::U8x4, [drawn, size], FilterType::Bilinear));
        Image::from_premultiplied(size, enlarged.flatten().unwrap_or_else(|| pixmap.take()))
    }
}
