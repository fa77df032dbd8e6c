//! What winit leaves undone on X11: life without a window manager, the screen saver, and a server that dies.

use std::ffi::c_int;
use std::io::Write;

use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;
use x11_dl::xlib::{Display, Xlib};
use x11rb::connection::Connection;
use x11rb::protocol::screensaver::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt as _, EventMask, InputFocus};
use x11rb::rust_connection::RustConnection;

/// Xlib ends the process when its server goes, whatever its handler does. This one lets the show end first.
extern "C" fn on_lost_server(_: *mut Display) -> c_int {
    super::player::wind_up();
    writeln!(std::io::stderr(), "error: lost the display").ok();
    std::process::exit(1)
}

/// Holds the screen saver and display power saving off for as long as it lives.
pub struct X11 {
    connection: RustConnection,
    pub has_window_manager: bool,
}

impl X11 {
    /// `None` on Wayland.
    pub fn connect(display: &impl HasDisplayHandle) -> Option<Self> {
        let (RawDisplayHandle::Xlib(_) | RawDisplayHandle::Xcb(_)) = display.display_handle().ok()?.as_raw()
        else {
            return None;
        };
        let xlib = Xlib::open().ok()?;
        #[expect(unsafe_code)]
        // SAFETY: the handler makes no Xlib call and never returns, as Xlib requires.
        unsafe {
            (xlib.XSetIOErrorHandler)(Some(on_lost_server));
        }
        let (connection, screen) = x11rb::connect(None).ok()?;
        connection.screensaver_suspend(1).ok();
        let root =
            connection.get_window_attributes(connection.setup().roots[screen].root).ok()?.reply().ok()?;
        // Redirecting the root's children is what makes a program a window manager.
        let has_window_manager = root.all_event_masks.contains(EventMask::SUBSTRUCTURE_REDIRECT);
        Some(Self { connection, has_window_manager })
    }

    pub fn focus(&self, window: &Window) {
        self.connection
            .set_input_focus(InputFocus::POINTER_ROOT, u64::from(window.id()) as u32, x11rb::CURRENT_TIME)
            .ok();
        self.connection.flush().ok();
    }
}
