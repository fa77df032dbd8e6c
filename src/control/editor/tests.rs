//! The editor, driven at random.

use super::*;

const SIZE: UVec2 = UVec2::new(320, 180);
/// The ways in which people lay a venue file out.
const VENUES: [&str; 5] = [
    "# nothing yet\n",
    "# lists\r\n[[Output]]\r\nrotation = 90\r\n[[Output.Surface]] # face\r\nMesh.size = [3, 3]\r\n[[Output]]\r\n",
    "# inline\noutput = [{ surface = [{ shape = [[0, 0], [1, 0], [0, 1]] }], masks = [{ bezier = [[0.2, 0.2], [0.9, 0.1], [0.5, 0.9]] }] }]\n",
    "# single\n[output]\nmasks = { points = [[0.2, 0.2], [0.9, 0.1], [0.5, 0.9]] }\n[output.surface]\ncrop = [0, 0, 0.5, 1]\n",
    "# space\nobject.model = 'cube'\n[[output]]\n",
];

fn open(text: &str) -> (tempfile::TempDir, Editor) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("venue.toml"), text).unwrap();
    let mut editor = Editor::new(Venue::beside(folder.path()).unwrap(), SIZE);
    editor.toggle(0);
    (folder, editor)
}

fn drag(editor: &mut Editor, output: usize, button: MouseButton, from: DVec2, to: DVec2) {
    for (at, action) in
        [(from, MouseAction::Press(button)), (to, MouseAction::Move), (to, MouseAction::Release(button))]
    {
        editor.mouse(output, at, action, Held::default());
    }
}

#[test]
fn whatever_is_done_the_file_reads_as_what_is_on_the_wall_and_undoing_restores_it() {
    let mut random = fastrand::Rng::with_seed(7);
    let keys = "avekknnwsz".chars().map(Key::Character).chain([
        Key::Tab,
        Key::Tab,
        Key::Delete,
        Key::Left,
        Key::Down,
    ]);
    let keys: Vec<_> = keys.collect();
    for text in VENUES.repeat(2) {
        let (folder, mut editor) = open(text);
        for _ in 0..100 {
            if random.bool() {
                let key = keys[random.usize(..keys.len())];
                let held = Held { shift: random.u8(..4) == 0, control: key == Key::Character('z') };
                [true, false].into_iter().for_each(|is_pressed| _ = editor.key(key, is_pressed, false, held));
            } else {
                let handles =
                    editor.handles().into_iter().map(|handle| handle.pixel(editor.current(), editor.frame()));
                let spots: Vec<_> = handles
                    .chain(editor.vertices(editor.output, |_| true).iter().map(|pair| pair.pixel))
                    .collect();
                let (from, reach) =
                    (spots[random.usize(..spots.len())], [20.0, 20.0, 400.0, 1e5][random.usize(..4)]);
                let to = from + (DVec2::new(random.f64(), random.f64()) - 0.5) * reach;
                let button = if random.u8(..8) == 0 { MouseButton::Right } else { MouseButton::Left };
                drag(&mut editor, random.usize(..8) / 7, button, from, to);
            }
            editor.take_change();
            assert_eq!(editor.problems, []);
            let (read, shown) = (Venue::beside(folder.path()).unwrap(), &editor.venue);
            assert!(
                read.text == shown.text && read.text.contains(text.lines().next().unwrap()),
                "{}",
                read.text
            );
            for (read, shown) in read.outputs.iter().zip(&shown.outputs) {
                let frame = Frame::new(shown, SIZE);
                assert_eq!((read.surfaces.len(), read.size), (shown.surfaces.len(), shown.size));
                for chosen in (0..shown.surfaces.len()).map(Some).chain([None]) {
                    assert_eq!(handles(read, chosen), handles(shown, chosen));
                    for [a, b] in handles(shown, chosen)
                        .into_iter()
                        .map(|handle| [read, shown].map(|own| handle.pixel(own, frame)))
                    {
                        assert!(a.distance(b) < 0.01 + b.length() * 1e-3, "{a} for {b}");
                    }
                }
            }
        }
        assert!(editor.undos.len() > 10);
        (0..editor.undos.len()).for_each(|_| editor.undo(false));
        assert_eq!(std::fs::read_to_string(folder.path().join("venue.toml")).unwrap(), text);
    }
}

#[test]
fn a_file_that_was_changed_meanwhile_wins() {
    let (folder, mut editor) = open("[[output]]\n");
    std::fs::write(folder.path().join("venue.toml"), "[[output]]\nname = 'theirs'\n").unwrap();
    drag(&mut editor, 0, MouseButton::Left, DVec2::ZERO, DVec2::splat(20.0));
    assert!(editor.problems[0].message.contains("changed meanwhile"));
    assert_eq!(editor.venue, Venue::beside(folder.path()).unwrap());
    assert_eq!(editor.current().name, "theirs");
}
