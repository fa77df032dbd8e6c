//! Stands in for `x11.rs` on systems that have no X11.

pub struct X11 {
    pub has_window_manager: bool,
}

impl X11 {
    pub fn connect<T>(_: &T) -> Option<Self> {
        None
    }

    pub fn watch_displays(&self, _: impl Fn() -> bool) {}

    pub fn displays(&self) -> Option<Vec<super::display::Display>> {
        None
    }

    pub fn set_fullscreen(&self, _: &winit::window::Window, _: bool) -> Option<()> {
        None
    }

    pub fn focus(&self, _: &winit::window::Window) {}
}
