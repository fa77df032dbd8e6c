//! Stands in for `x11.rs` on systems that have no X11.

pub struct X11 {
    pub has_window_manager: bool,
}

impl X11 {
    pub fn connect<T>(_: &T) -> Option<Self> {
        None
    }

    pub fn focus(&self, _: &winit::window::Window) {}
}
