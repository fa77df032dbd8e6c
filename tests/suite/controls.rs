//! Master, blackout, freeze and the test card.

use crate::support::*;

/// The red of the first scene counts its frames in tens.
fn counting_show() -> Rig {
    let folder = Folder::with_show(&format!(
        "size = [96, 54]\nfps = 10\n[[scene]]\n[[scene.layer]]\nsource = 'count.wgsl'\n{}",
        plain_scenes(&[("blue", BLUE)])
    ));
    folder.write("count.wgsl", "fn shade(uv: vec2f) -> vec4f { return vec4f(time / 2.55, 0.8, 0.0, 1.0); }");
    Rig::open(&folder)
}

/// Each command has a frame of its own, and then the middle of the picture has that colour.
#[track_caller]
fn check(frames: &[(&[&str], Rgb)]) {
    let mut rig = counting_show();
    let seen: Vec<_> =
        frames.iter().map(|(commands, _)| (*commands, centre(&rig.picture(commands)))).collect();
    assert_eq!(seen, frames);
}

#[test]
fn master_dims_and_blackout_hides_while_the_show_runs_on() {
    check(&[
        (&["/master 0.5"], [0, 102, 0]),
        (&["/blackout 1"], BLACK),
        (&[], BLACK),
        (&["/master 7"], BLACK),
        (&["/blackout 0"], [40, 204, 0]),
        (&["/next", "/master 0.2"], [0, 0, 51]),
    ]);
}

#[test]
fn freeze_holds_the_picture_on_the_wall_while_the_show_runs_on() {
    check(&[
        (&[], [0, 204, 0]),
        (&[], [10, 204, 0]),
        (&["/freeze 1"], [10, 204, 0]),
        (&["/master 0.5"], [5, 102, 0]),
        (&["/freeze 0", "/master 1"], [40, 204, 0]),
        (&["/freeze 1", "/next"], [40, 204, 0]),
        (&["/blackout 1"], BLACK),
        (&["/blackout 0"], [40, 204, 0]),
        (&["/freeze 0"], BLUE),
    ]);
}

#[test]
fn the_test_card_marks_its_corners_clockwise_and_goes_away() {
    let mut rig = Rig::of_text(&format!("size = [480, 270]\n{}", plain_scenes(&[("blue", BLUE)])));
    let card = rig.picture(&["/testcard 1"]);
    for (corner, color) in [((6, 6), RED), ((473, 6), GREEN), ((473, 263), BLUE), ((6, 263), YELLOW)] {
        assert_near(card[corner].0, color, 100);
    }
    assert_pixels("the show", &rig.picture(&["/testcard 0"]), 0, |_, _| Some(BLUE));
}
