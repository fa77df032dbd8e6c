//! Show files as people write them: right in an unusual way, or wrong.

use crate::support::*;

#[test]
fn all_faults_come_at_once_with_line_cause_and_nearest_spelling() {
    let folder = Folder::with_show(
        "fsp = 30
        [[scene]]
        name = 'intro'
        [[scene.layer]]
        type = 'solid'
        opcaity = 0.5
        blend = 'multipy'
        color = 7
        [[scene.layer]]
        type = 'gradient'
        opacity = 50
        [[scene]]
        name = 'Intro'
        [[setlist]]
        scenes = ['intor']",
    );
    let expected = [
        (1, "did you mean `fps`?"),
        (6, "did you mean `opacity`?"),
        (7, "did you mean `multiply`?"),
        (8, "expected a colour"),
        (11, "outside 0..1"),
        (13, "used twice"),
        (15, "did you mean `intro`?"),
    ];
    for command in ["render show.toml -o out.png", "run show.toml --headless"] {
        let outcome = folder.run(command).ends(1, &[]);
        assert_eq!(outcome.stdout, "");
        assert_eq!(outcome.stderr.lines().count(), expected.len(), "{}", outcome.stderr);
        for (found, (line, cause)) in outcome.stderr.lines().zip(expected) {
            assert!(
                found.starts_with(&format!("error: show.toml:{line}: ")) && found.contains(cause),
                "{found}"
            );
        }
    }
    assert!(!folder.path("out.png").exists());
}

#[test]
fn a_file_that_cannot_be_a_show_says_why() {
    for (text, parts) in [
        (&b"[[scene]]\nname = \xe2\x80\x9ca\xe2\x80\x9d"[..], ["show.toml:2", "straight quotes"]),
        (b"[[scene]]\nlabel = 'caf\xe9'", ["show.toml:2", "UTF-8"]),
        (b"\nformat = 2", ["show.toml:2", "newer Throwlight"]),
        (b"size = [0, 10]\n[[scene]]", ["show.toml:1", "1 to 16384"]),
        (b"", ["show.toml", "nothing to play"]),
    ] {
        Folder::new().write("show.toml", text).run("render . -o out.png").ends(1, &parts);
    }
}

#[test]
fn files_saved_on_windows_and_names_in_any_case_read_like_clean_ones() {
    let windows = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let folder = Folder::new();
    let show = "Size = [8, 8]\n[[Scene]]\n[[Scene]]\nName = 'Caf\u{e9}'
        [[Scene.Layer]]\nSource = 'My Media\\card.png'\nFit = 'Cover'
        [[Scene.Layer]]\nSource = 'dim.wgsl'\nBlend = 'Multiply'\nParams = { Level = 0.2 }";
    folder.write("Show.TOML", windows(show)).write_image("my media/CARD.PNG", &quarters(8, 8));
    let shader = "var<private> level = 1.0; // @param 0..1\nfn shade(uv: vec2f) -> vec4f { return vec4f(vec3f(level), 1.0); }";
    folder.write("Dim.wgsl", windows(shader));
    folder.write(
        "Venue.toml",
        windows("[[Output]]\nName = 'Wall'\nCorners = [[1, 0], [0, 0], [0, 1], [1, 1]]"),
    );
    folder.write("take", windows("{\"Frame\": 0, \"Address\": \"/GoTo\", \"Args\": [\"CAFE\u{301}\"]}"));
    assert_pixels("mirrored and dimmed", &folder.render(". --take take --output wall"), 0, |x, y| {
        Some(quarter_at(f64::from(7 - x) / 8.0, f64::from(y) / 8.0).map(|level| level / 5))
    });
}

fn with_bad_media() -> Folder {
    let folder = Folder::with_show(
        "size = [8, 8]\n[[scene]]\nbackground = 'blue'\nlayer = [
            { source = 'lgoo.png' },
            { source = 'cut-short.png' },
            { source = 'wrong.wgsl' },
        ]",
    );
    folder.write_image("logo.png", &noise(8, 8, 1, 255)).write("wrong.wgsl", "fn");
    folder.write("cut-short.png", &std::fs::read(folder.path("logo.png")).unwrap()[..60]);
    folder
}

#[test]
fn bad_media_fails_a_render_and_is_left_out_of_a_show() {
    let parts = [
        "show.toml:5",
        "did you mean `logo.png`?",
        "show.toml:6",
        "cut-short.png",
        "show.toml:7",
        "wrong.wgsl:1",
    ];
    let folder = with_bad_media();
    folder.run("render . -o out.png").ends(1, &parts);
    assert!(!folder.path("out.png").exists());
    assert_eq!(
        folder.run("run . --headless --for 0.1").ends(0, &parts).stderr.matches("left out").count(),
        3
    );
}

#[test]
fn nothing_of_a_layer_that_is_left_out_is_projected() {
    let folder = with_bad_media();
    let show = throwlight::Show::new().with_file(folder.path("")).unwrap();
    let engine = throwlight::Engine::new(gpu(), show, Default::default()).unwrap();
    assert_eq!(engine.left_out().len(), 3);
    let mut rig =
        Rig { engine, offscreen: throwlight::Offscreen::new(gpu(), [8, 8].into()).unwrap(), frame: 0 };
    assert_pixels("the background", &rig.picture(&[]), 0, |_, _| Some(BLUE));
}
