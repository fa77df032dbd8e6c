//! Help and statistics, as pixels.

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_10X20;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};

use crate::engine::PANEL_SIZE;

const MARGIN: i32 = 16;
const BACKING: [u8; 4] = [12, 8, 8, 215];
const INK: [u8; 4] = [240, 240, 240, 255];

struct Sheet(Vec<[u8; 4]>);

impl OriginDimensions for Sheet {
    fn size(&self) -> Size {
        Size::new(PANEL_SIZE.x, PANEL_SIZE.y)
    }
}

impl DrawTarget for Sheet {
    type Color = BinaryColor;
    type Error = !;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), !> {
        let bounds = self.bounding_box();
        for Pixel(at, color) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.0[at.y as usize * PANEL_SIZE.x as usize + at.x as usize] =
                if color.is_on() { INK } else { BACKING };
        }
        Ok(())
    }
}

/// `text` on a dark card, in the top left of an otherwise transparent picture.
pub fn draw(text: &str) -> Vec<u8> {
    let mut sheet = Sheet(vec![[0; 4]; PANEL_SIZE.element_product() as usize]);
    let style = MonoTextStyle::new(&FONT_10X20, BinaryColor::On);
    let text = Text::with_baseline(text, Point::new_equal(MARGIN), style, Baseline::Top);
    let Ok(()) = sheet.fill_solid(&text.bounding_box().offset(MARGIN), BinaryColor::Off);
    let Ok(_) = text.draw(&mut sheet);
    sheet.0.into_flattened()
}
