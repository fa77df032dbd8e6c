//! The real program under Xvfb. A twin of its console, which can be asked where things are, guides the mouse.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::net::UdpSocket;
use std::os::unix::fs::OpenOptionsExt;
use std::process::Command;

use throwlight::console::Start;
use throwlight::console::egui::{Key, Pos2, Role};

use super::operator::{Operator, TWO_SCENES};
use crate::support::desktop::{Desktop, SCREEN};
use crate::support::{Folder, Running, assert_same, centre, eventually, quarters};

/// Pixels for each point, so that the console fits the small screen.
const SCALE: f32 = 0.5;

fn start(desktop: &Desktop, folder: &Folder, arguments: &str) -> Running {
    launch(desktop, folder, &mut folder.logged_program(arguments))
}

fn launch(desktop: &Desktop, folder: &Folder, program: &mut Command) -> Running {
    let running = desktop.start(
        program
            .env("THROWLIGHT_STATE", folder.path(".state"))
            .env("WINIT_X11_SCALE_FACTOR", SCALE.to_string()),
    );
    has_title(desktop, "show.toml");
    running
}

/// With no window manager, the keyboard follows the mouse.
#[track_caller]
fn has_title(desktop: &Desktop, title: &str) {
    eventually(format!("{title} - Throwlight console"), || {
        desktop.xdotool("mousemove 400 6 mousemove 402 6");
        desktop.title()
    });
}

/// Moves the console off the output's window, and gives the console's.
fn uncover_output(desktop: &Desktop) -> String {
    let console = desktop.xdotool("getwindowfocus");
    desktop.xdotool(&format!("windowmove {console} 100 0"));
    console
}

fn output(desktop: &Desktop) -> image::RgbImage {
    image::imageops::crop_imm(&desktop.screen(), 0, 0, 96, 54).to_image()
}

struct Hands<'a> {
    desktop: &'a Desktop,
    twin: Operator,
}

impl<'a> Hands<'a> {
    fn new(desktop: &'a Desktop, folder: &Folder) -> Self {
        let size = [SCREEN.0, SCREEN.1].map(|side| side as f32 / SCALE);
        let twin = Operator::scaled(folder, &Start::Path(folder.path("show.toml")), size, SCALE);
        Self { desktop, twin }
    }

    fn mouse(&self, at: Pos2, then: &str) {
        self.desktop.xdotool(format!("mousemove {:.0} {:.0} {then}", at.x * SCALE, at.y * SCALE).trim());
    }

    fn click(&mut self, label: &str) -> &mut Self {
        self.mouse(self.twin.rect(Role::Button, label).center(), "click 1");
        self.twin.click(label);
        self
    }

    fn drag(&mut self, role: Role, labels: [&str; 2]) -> &mut Self {
        let [from, to] = labels.map(|label| self.twin.rect(role, label).center());
        self.mouse(from, "mousedown 1");
        self.mouse(from.lerp(to, 0.5), "");
        self.mouse(to, "mouseup 1");
        self.twin.drag(from, to);
        self
    }

    /// Into whatever has the keyboard, and then Enter.
    fn enter(&mut self, text: &str) -> &mut Self {
        self.desktop.xdotool(&format!("type --delay 0 {text}"));
        self.desktop.press("Return");
        self.twin.enter(text);
        self
    }

    fn fill(&mut self, label: &str, number: &str) -> &mut Self {
        self.mouse(self.twin.rect(Role::SpinButton, label).center(), "click 1");
        self.twin.find(Role::SpinButton, label).click();
        self.twin.settle();
        self.control(Key::A).enter(number)
    }

    fn control(&mut self, key: Key) -> &mut Self {
        self.desktop.press(&format!("--delay 0 ctrl+{}", key.name().to_lowercase()));
        self.twin.control(key);
        self
    }
}

#[test]
fn the_program_builds_a_show_from_nothing_and_opens_it_again() {
    let (desktop, [real, guide]) = (Desktop::bare(), [Folder::new(), Folder::new()]);
    [&real, &guide].iter().for_each(|folder| _ = folder.write_image("card.png", &quarters(96, 54)));
    let mut program = start(&desktop, &real, "edit show.toml --size 96x54");
    let mut hands = Hands::new(&desktop, &guide);
    hands.click("Build").click("Add media…").click("card.png").click("Add").click("Effects").click("bulge");
    // It stands still, so that pictures can be compared.
    hands.click("Nodes").click("Add node").enter("lfo").fill("min", "0.5").fill("max", "0.5");
    hands
        .drag(Role::Button, ["lfo.out", "card.bulge.amount"])
        .click("Mapping")
        .click("Add surface")
        .click("Quad");
    hands
        .drag(Role::Image, ["Surface 1 corner 1", "Output corner 1"])
        .drag(Role::Image, ["Surface 1 corner 3", "Output corner 3"]);
    hands.control(Key::Z).control(Key::S).control(Key::Q).click("Stop");
    assert_eq!(program.exit_code(), Some(0), "{}", real.text("stderr"));

    assert!(real.text("show.toml").contains("amount = { from = \"lfo.out\" }"), "{}", real.text("show.toml"));
    assert!(
        real.text("venue.toml").contains("[[0, 0], [0.65, 0.35], [0.65, 0.65], [0.35, 0.65]]"),
        "{}",
        real.text("venue.toml")
    );
    let pictures = [&real, &guide].map(|folder| folder.render(". --size 96x54 --time 0.3 --output output"));
    assert_same("the saved show", &pictures[0], &pictures[1], 0);
    assert!(pictures[0][(40, 22)].0 != [0; 3] && pictures[0][(90, 50)].0 == [0; 3], "it is pinned");
    let _again = start(&desktop, &real, "edit . --size 96x54");
    uncover_output(&desktop);
    eventually(true, || output(&desktop) == pictures[1]);
    assert_eq!(real.text("stderr"), "");
}

#[test]
fn work_outlasts_a_kill_and_another_show_can_be_opened() {
    let (desktop, [real, guide]) = (Desktop::bare(), [(); 2].map(|()| Folder::with_show(TWO_SCENES)));
    let mut program = start(&desktop, &real, "edit .");
    Hands::new(&desktop, &guide).click("New scene");
    has_title(&desktop, "show.toml *");
    program.signal("KILL");
    program.exit_code();
    let _program = start(&desktop, &real, "edit . --headless");
    let mut hands = Hands::new(&desktop, &guide);
    hands.click("Recover").control(Key::N).click("Save and stop");
    has_title(&desktop, "Untitled");
    assert_eq!(real.text("show.toml"), format!("{TWO_SCENES}\n[[scene]]\nname = \"scene\"\n"));
}

#[test]
fn another_show_plays_in_the_same_windows_and_on_the_same_port() {
    let (desktop, [real, guide]) = (Desktop::bare(), [(); 2].map(|()| Folder::with_show(TWO_SCENES)));
    let next = "size = [96, 54]\n[[scene]]\nbackground = '#00ff00'\n[[scene]]\nbackground = '#ffff00'";
    [&real, &guide].iter().for_each(|folder| _ = folder.write("next.toml", next));
    let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let _program = start(&desktop, &real, &format!("edit . --scene blue --osc {address}"));
    let windows = || desktop.xdotool("search --name Throwlight");
    let before = windows();
    Hands::new(&desktop, &guide).control(Key::O).enter("next.toml").click("Stop");
    has_title(&desktop, "next.toml");
    uncover_output(&desktop);
    eventually([0, 255, 0], || centre(&output(&desktop)));
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"/next\0\0\0,\0\0\0", address).unwrap();
    eventually([255, 255, 0], || centre(&output(&desktop)));
    assert_eq!((windows().lines().count(), windows()), (2, before));
}

#[test]
fn a_show_that_fails_to_load_leads_back_to_the_one_before_it() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port_in_use = format!("osc.listen = '{}'", taken.local_addr().unwrap());
    // One fails before its scenes load, and the other, on the plainest GPU, while they do.
    for (size, venue) in [("[96, 54]", &*port_in_use), ("[16384, 54]", "[[output]]\nsize = [96, 54]")] {
        let (desktop, [real, guide]) = (Desktop::bare(), [(); 2].map(|()| Folder::with_show(TWO_SCENES)));
        for folder in [&real, &guide] {
            folder.write("next/next.toml", format!("size = {size}\n[[scene]]\nbackground = 'lime'"));
            folder.write("next/venue.toml", venue);
        }
        let mut program = real.logged_program("edit . --scene blue");
        let _program = launch(&desktop, &real, program.env("THROWLIGHT_PLAIN_GPU", "1"));
        Hands::new(&desktop, &guide).control(Key::O).enter("next/next.toml").click("Stop");
        uncover_output(&desktop);
        // Opened afresh, it is on its first scene.
        eventually([255, 0, 0], || centre(&output(&desktop)));
        has_title(&desktop, "show.toml");
    }
}

#[test]
fn the_output_plays_on_while_the_console_is_resized_hidden_or_stuck_in_a_dialog() {
    let (desktop, folder) =
        (Desktop::bare(), Folder::with_show(&TWO_SCENES.replace("[[scene]]", "[[scene]]\nseconds = 0.1")));
    let _program = start(&desktop, &folder, "edit .");
    let console = uncover_output(&desktop);
    let sees_cuts = |meanwhile: &dyn Fn()| {
        for color in [[255, 0, 0], [0, 0, 255]].repeat(2) {
            eventually(color, || {
                meanwhile();
                centre(&output(&desktop))
            });
        }
    };
    // A system's dialog or a drag of the border may keep the main thread, as reading this pipe does.
    let preferences = folder.path(".state/console.json");
    std::fs::remove_file(&preferences).unwrap();
    assert!(Command::new("mkfifo").arg(&preferences).status().unwrap().success());
    desktop.press("--delay 0 ctrl+s");
    let mut pipe = None;
    eventually(true, || {
        // This fails until there is a reader.
        pipe = File::options().write(true).custom_flags(libc::O_NONBLOCK).open(&preferences).ok();
        pipe.is_some()
    });
    sees_cuts(&|| {});
    drop(pipe);
    desktop.press("--delay 0 ctrl+o");
    sees_cuts(&|| _ = desktop.xdotool(&format!("windowsize {console} {} 300", fastrand::u32(480..540))));
    desktop.xdotool(&format!("windowunmap {console}"));
    sees_cuts(&|| {});
}
