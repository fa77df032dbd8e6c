//! One output window, on the main thread.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::display::{self, Display};
use super::seating::Seat;
use super::surface::SharedSize;
use super::x11::X11;
use crate::problem::Problem;

/// How much of its display's width and height a show takes when it leaves fullscreen.
const MOST_WINDOWED_SHARE: f64 = 0.8;

pub struct Pane {
    pub window: Arc<Window>,
    pub seat: Seat,
    pub size: SharedSize,
    pub is_fullscreen: bool,
    pub has_appeared: bool,
    pub cursor: DVec2,
    windowed_size: PhysicalSize<u32>,
}

fn position(display: &Display) -> PhysicalPosition<i32> {
    PhysicalPosition::new(display.position.x, display.position.y)
}

impl Pane {
    /// It is hidden at first, so that the progress bar can be seen while the show loads.
    pub fn new(event_loop: &ActiveEventLoop, seat: Seat, is_fullscreen: bool) -> Result<Self, Problem> {
        // Were it to reach over to another display on leaving fullscreen, F would bring it back there.
        let display = seat.display.as_ref().filter(|_| is_fullscreen);
        let room = display.map_or(DVec2::INFINITY, |display| display.size.as_dvec2() * MOST_WINDOWED_SHARE);
        let shrink = (room / seat.size.as_dvec2()).min_element().min(1.0);
        let windowed = (seat.size.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE);
        let windowed_size = PhysicalSize::new(windowed.x, windowed.y);
        let mut attributes = Window::default_attributes()
            .with_title("Throwlight")
            .with_visible(false)
            .with_inner_size(windowed_size);
        attributes.position = seat.display.as_ref().map(|display| position(display).into());
        let (window, size) =
            (Arc::new(event_loop.create_window(attributes).map_err(Problem::new)?), SharedSize::default());
        size.set(window.inner_size());
        Ok(Self {
            window,
            seat,
            size,
            is_fullscreen,
            has_appeared: false,
            cursor: DVec2::ZERO,
            windowed_size,
        })
    }

    /// It first appears on its own display. Later it fills the one that it may have been dragged to.
    pub fn set_fullscreen(&mut self, event_loop: &ActiveEventLoop, x11: Option<&X11>, is_fullscreen: bool) {
        self.is_fullscreen = is_fullscreen;
        self.window.set_cursor_visible(!is_fullscreen);
        let (monitors, displays) = display::displays(event_loop);
        match (x11, self.seat.display.as_ref().or(displays.first())) {
            (Some(x11), _) if x11.has_window_manager => _ = x11.set_fullscreen(&self.window, is_fullscreen),
            (Some(_), Some(display)) => {
                self.window.set_outer_position(position(display));
                let whole = PhysicalSize::new(display.size.x, display.size.y);
                _ = self.window.request_inner_size(if is_fullscreen { whole } else { self.windowed_size });
            }
            _ => {
                let own = displays.iter().position(|one| Some(one) == self.seat.display.as_ref());
                let monitor = own.filter(|_| !self.has_appeared).map(|index| monitors[index].clone());
                self.window.set_fullscreen(is_fullscreen.then_some(Fullscreen::Borderless(monitor)));
            }
        }
    }

    /// The output under the cursor, or `held` if that is in this window, and the cursor among its pixels.
    pub fn pointed(&self, held: Option<usize>) -> (usize, DVec2) {
        let (size, parts) = (self.size.get().max(UVec2::ONE), &self.seat.parts);
        let is_under = |(corner, size): (UVec2, UVec2)| {
            self.cursor == self.cursor.clamp(corner.as_dvec2(), (corner + size - 1).as_dvec2())
        };
        let part = parts
            .iter()
            .find(|part| Some(part.output) == held)
            .or(parts.iter().find(|part| is_under(part.within(size))));
        let part = part.unwrap_or(&parts[0]);
        (part.output, self.cursor - part.within(size).0.as_dvec2())
    }
}
