//! What winit leaves undone on X11: life without a window manager, hot-plugging, the screen saver, and a server that dies.

use std::ffi::c_int;
use std::io::Write;

use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;
use x11_dl::xlib::{Display, Xlib};
use x11rb::connection::Connection;
use x11rb::protocol::randr::{ConnectionExt as _, NotifyMask};
use x11rb::protocol::screensaver::ConnectionExt as _;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, InputFocus, PropMode,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

/// Xlib ends the process when its server goes, whatever its handler does. This one lets the show end first.
extern "C" fn on_lost_server(_: *mut Display) -> c_int {
    super::player::wind_up();
    writeln!(std::io::stderr(), "error: lost the display").ok();
    std::process::exit(1)
}

/// Holds the screen saver and display power saving off for as long as it lives.
pub struct X11 {
    connection: RustConnection,
    root: u32,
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
        Some(Self { root: connection.setup().roots[screen].root, connection, has_window_manager })
    }

    /// Calls `tell` from another thread whenever the displays change, until it says to stop.
    pub fn watch_displays(&self, tell: impl Fn() -> bool + Send + 'static) {
        let root = self.root;
        std::thread::spawn(move || {
            let (connection, _) = x11rb::connect(None).ok()?;
            let changes = NotifyMask::SCREEN_CHANGE | NotifyMask::CRTC_CHANGE | NotifyMask::OUTPUT_CHANGE;
            connection.randr_select_input(root, changes).ok()?.check().ok()?;
            while connection.wait_for_event().is_ok() && tell() {}
            Some(())
        });
    }

    /// As they are now, in winit's order; its own list can lag behind.
    pub fn displays(&self) -> Option<Vec<super::display::Display>> {
        let connection = &self.connection;
        let all = connection.randr_get_screen_resources_current(self.root).ok()?.reply().ok()?;
        let primary = connection.randr_get_output_primary(self.root).ok()?.reply().ok()?.output;
        let describe = |crtc: &u32| {
            let crtc = connection.randr_get_crtc_info(*crtc, x11rb::CURRENT_TIME).ok()?.reply().ok()?;
            let (output, mode) =
                (*crtc.outputs.first()?, all.modes.iter().find(|mode| mode.id == crtc.mode)?);
            let name = connection.randr_get_output_info(output, x11rb::CURRENT_TIME).ok()?.reply().ok()?.name;
            let hertz = f64::from(mode.dot_clock) / f64::from(mode.htotal) / f64::from(mode.vtotal);
            Some(super::display::Display {
                name: String::from_utf8_lossy_owned(name),
                position: glam::IVec2::new(crtc.x.into(), crtc.y.into()),
                size: glam::UVec2::new(crtc.width.into(), crtc.height.into()),
                refresh_hertz: Some(hertz).filter(|hertz| hertz.is_normal()),
                is_primary: output == primary,
            })
        };
        Some(all.crtcs.iter().filter_map(describe).collect())
    }

    /// Asks the window manager to fill the display that the window lies on. winit would first move it to one
    /// from its own list, and so perhaps to the operator's.
    pub fn set_fullscreen(&self, window: &Window, is_fullscreen: bool) -> Option<()> {
        let (connection, id) = (&self.connection, u64::from(window.id()) as u32);
        let atom = |name: &str| Some(connection.intern_atom(false, name.as_bytes()).ok()?.reply().ok()?.atom);
        let (state, fullscreen) = (atom("_NET_WM_STATE")?, atom("_NET_WM_STATE_FULLSCREEN")?);
        let sent = if window.is_visible() == Some(false) {
            let states = &[fullscreen][..usize::from(is_fullscreen)];
            connection.change_property32(PropMode::REPLACE, id, state, AtomEnum::ATOM, states)
        } else {
            let message = ClientMessageEvent::new(32, id, state, [is_fullscreen.into(), fullscreen, 0, 1, 0]);
            let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
            connection.send_event(false, self.root, to_manager, message)
        };
        sent.ok()?.check().ok()
    }

    pub fn focus(&self, window: &Window) {
        self.connection
            .set_input_focus(InputFocus::POINTER_ROOT, u64::from(window.id()) as u32, x11rb::CURRENT_TIME)
            .ok();
        self.connection.flush().ok();
    }
}
