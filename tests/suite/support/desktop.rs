//! An X server of the test's own, with real keys and a screen that can be read.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use image::RgbImage;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat, Window};
use x11rb::rust_connection::RustConnection;

use super::{Folder, Rgb, Running, centre, eventually};

pub const SCREEN: (u32, u32) = (640, 360);

pub struct Desktop {
    display: String,
    connection: RustConnection,
    root: Window,
    manager: Option<Running>,
    server: Running,
}

impl Desktop {
    /// With no window manager.
    pub fn bare() -> Self {
        let mut xvfb = Command::new("Xvfb");
        // The root is white, to tell it from a blackout, and a held key repeats at once.
        xvfb.args("-displayfd 1 -nolisten tcp -noreset -wr -ardelay 100 -arinterval 20 -screen 0".split(' '));
        Self::served_by(xvfb.arg(format!("{}x{}x24", SCREEN.0, SCREEN.1)))
    }

    /// On Xorg's dummy driver, whose displays can be plugged. The operator's, DUMMY0, is the top left quarter.
    pub fn with_displays(folder: &Folder) -> Self {
        let sections = [
            "ServerFlags\"\nOption \"AutoAddDevices\" \"false\"\nOption \"AutoAddGPU\" \"false",
            "Device\"\nIdentifier \"card\"\nVideoRam 16384\nDriver \"dummy",
            "Screen\"\nIdentifier \"screen\"\nDefaultDepth 24\nDevice \"card",
        ];
        folder.write(
            "xorg.conf",
            sections.map(|section| format!("Section \"{section}\"\nEndSection\n")).concat(),
        );
        // The server itself, as the wrapper that may stand before it admits only users at the console.
        let mut xorg = Command::new("/usr/lib/xorg/Xorg");
        xorg.args("-displayfd 1 -nolisten tcp -noreset -wr -config xorg.conf -logfile xorg.log".split(' '));
        let desktop = Self::served_by(xorg.current_dir(folder.path("")));
        desktop.xrandr("--newmode quarter 4.8 320 330 340 400 180 185 190 200");
        (0..3).for_each(|number| desktop.xrandr(&format!("--addmode DUMMY{number} quarter")));
        desktop.plug(0, Some("0x0 --primary"));
        desktop
    }

    fn xrandr(&self, arguments: &str) {
        let mut xrandr = self.start(Command::new("xrandr").args(arguments.split(' ')));
        assert_eq!(xrandr.exit_code(), Some(0), "xrandr {arguments}");
    }

    /// Switches a display on at a position, or off.
    pub fn plug(&self, number: u32, position: Option<&str>) {
        let state = position.map_or("--off".into(), |at| format!("--mode quarter --pos {at}"));
        self.xrandr(&format!("--fb {}x{} --output DUMMY{number} {state}", SCREEN.0, SCREEN.1));
    }

    fn served_by(program: &mut Command) -> Self {
        let mut server = Running::start(program.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("the X server did not start").unwrap());
        let (connection, screen) = x11rb::connect(Some(&display)).unwrap();
        Self { root: connection.setup().roots[screen].root, display, connection, manager: None, server }
    }

    pub fn with_openbox() -> Self {
        let mut desktop = Self::bare();
        desktop.start_openbox();
        desktop
    }

    pub fn start_openbox(&mut self) {
        let mut openbox = Command::new("openbox");
        openbox
            .args(["--sm-disable", "--startup", "echo ready"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let manager = self.manager.insert(self.start(&mut openbox));
        let mut lines = BufReader::new(manager.0.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "ready"), "openbox did not start");
    }

    pub fn start(&self, program: &mut Command) -> Running {
        Running::start(program.env("DISPLAY", &self.display))
    }

    /// Runs `xdotool ARGUMENTS`, and gives what it prints.
    pub fn xdotool(&self, arguments: &str) -> String {
        let output =
            Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.expect("scripts/test installs xdotool").stdout).trim().into()
    }

    /// Presses and releases each of `keys` in turn.
    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    /// Of the window that has the keyboard.
    pub fn title(&self) -> String {
        self.xdotool("getwindowfocus getwindowname")
    }

    pub fn screen(&self) -> RgbImage {
        let (width, height) = SCREEN;
        let request = self.connection.get_image(
            ImageFormat::Z_PIXMAP,
            self.root,
            0,
            0,
            width as u16,
            height as u16,
            !0,
        );
        let bytes = request.unwrap().reply().unwrap().data;
        let pixels = bytes.as_chunks().0.iter().flat_map(|&[blue, green, red, _]| [red, green, blue]);
        RgbImage::from_raw(width, height, pixels.collect()).unwrap()
    }

    /// How many of the screen's pixels have this colour.
    pub fn area_of(&self, color: Rgb) -> u32 {
        self.screen().pixels().filter(|pixel| pixel.0 == color).count() as u32
    }

    /// Waits until the whole screen has one colour.
    #[track_caller]
    pub fn fills_with(&self, color: Rgb) {
        eventually((color, SCREEN.0 * SCREEN.1), || (centre(&self.screen()), self.area_of(color)));
    }

    /// Ends the server in good order, so that it takes its socket and lock file with it.
    pub fn shut_down(&mut self) {
        if self.server.is_alive() {
            self.server.signal("TERM");
            self.server.0.wait().ok();
        }
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.shut_down();
    }
}
