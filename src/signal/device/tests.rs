use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crossbeam_channel::Receiver;

use super::*;

const PATIENCE: Duration = Duration::from_secs(30);
/// Set in the copy of this program that may see only the test's own sound server.
const FOLDER: &str = "THROWLIGHT_TEST_SOUND_SERVER";

/// A PulseAudio server whose one sink plays 0.25 on the left and 0.5 on the right.
struct Server([Child; 2]);

impl Server {
    fn start(folder: &Path) -> Self {
        let socket =
            format!("module-native-protocol-unix auth-anonymous=1 socket={}/socket", folder.display());
        let mut server = Command::new("pulseaudio");
        server.args(["-n", "--exit-idle-time=20", "--use-pid-file=no", "--disable-shm", "-L", &socket]);
        server.args(["-L", "module-null-sink rate=48000 norewinds=1"]).stderr(Stdio::null());
        let server = server.spawn().expect("this needs PulseAudio: run `scripts/install-packages test`");
        let is_up = || Command::new("pactl").arg("info").output().unwrap().status.success();
        assert!((0..600).any(|_| is_up() || (std::thread::sleep(PATIENCE / 600), false).1));
        std::fs::write(folder.join("levels"), [0, 0x20, 0, 0x40].repeat(48_000 * 60)).unwrap();
        let mut player = Command::new("pacat");
        player.args(["--rate=48000", "--format=s16le"]).arg(folder.join("levels")).stderr(Stdio::null());
        Self([player.spawn().unwrap(), server])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        for child in &mut self.0 {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

struct Heard {
    input: SoundInput,
    samples: Receiver<f32>,
    statuses: Receiver<Status>,
}

fn open(source: SoundSource, channel: Option<u16>) -> Heard {
    let ((sample, samples), (status, statuses)) =
        (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
    let hear =
        move |block: SoundBlock<'_>| block.samples.iter().take(1).for_each(|first| _ = sample.send(*first));
    let input = SoundInput::open(source, channel, hear, move |new| _ = status.send(new)).unwrap();
    Heard { input, samples, statuses }
}

#[test]
fn sound_inputs_open_late_and_again() {
    let Some(folder) = std::env::var_os(FOLDER) else {
        let folder = tempfile::tempdir().unwrap();
        let mut copy = Command::new(std::env::current_exe().unwrap());
        copy.arg("sound_inputs_open_late_and_again")
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        copy.envs([FOLDER, "HOME", "XDG_RUNTIME_DIR"].map(|name| (name, folder.path())));
        copy.env("PULSE_SERVER", format!("unix:{}/socket", folder.path().display()));
        let config = folder.path().join("alsa.conf");
        std::fs::write(&config, "pcm.default { type pulse hint.description \"Test Line In\" }").unwrap();
        let output = copy.env("ALSA_CONFIG_PATH", config).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(text.contains(" 1 passed") && output.stderr.is_empty(), "{text}{output:?}");
        return;
    };
    assert!(list_sound_inputs().contains(&"Test Line In".to_owned()));
    let inputs = [
        (open(SoundSource::Default, None), 0.375),
        (open(SoundSource::Named("line in".into()), Some(1)), 0.5),
        (open(SoundSource::Output, Some(0)), 0.25),
    ];
    for _ in 0..2 {
        for (heard, _) in &inputs {
            std::assert_matches!(heard.statuses.recv_timeout(PATIENCE), Ok(Status::Missing(_)));
            heard.samples.try_iter().for_each(drop);
        }
        let _server = Server::start(Path::new(&folder));
        for (heard, level) in &inputs {
            assert_eq!(heard.statuses.recv_timeout(PATIENCE), Ok(Status::Connected));
            let mut samples = std::iter::from_fn(|| heard.samples.recv_timeout(PATIENCE).ok()).take(5000);
            assert!(samples.any(|sample| (sample - level).abs() < 0.001), "{level} never came");
        }
    }
    for (Heard { input, statuses, .. }, _) in inputs {
        drop(input);
        statuses.try_iter().for_each(drop);
        assert!(statuses.try_recv().is_err_and(|error| error.is_disconnected()), "its thread has ended");
    }
}

#[test]
fn a_missing_midi_port_is_told_once_and_sending_never_waits() {
    let (status, statuses) = crossbeam_channel::unbounded();
    let (driver, tell) = (std::sync::Arc::new(connect_midi), move |new| _ = status.send(new));
    let port = MidiPort::open(driver, "no such controller".into(), Box::new(|_, _| {}), tell).unwrap();
    (0..10_000).for_each(|_| port.send(&[0x90, 1, 1]));
    std::assert_matches!(statuses.recv_timeout(PATIENCE), Ok(Status::Missing(_)));
    drop(port);
    assert_eq!(statuses.iter().count(), 0);
}

#[test]
fn a_whole_name_wins_over_a_part() {
    let named = ["APC40 mkII", "Launchpad", "apc40"].map(|name| (name.to_owned(), name));
    assert_eq!(matching(" APC40", named), ["apc40", "APC40 mkII"]);
}
