//! Top-level layers, and decks among them.

use crate::support::*;

fn two_decks() -> Rig {
    Rig::of_text(&format!(
        "size = [4, 4]\nfps = 10\n{}
        [[setlist]]\nname = 'all'\nscenes = ['red', 'green', 'blue']
        [[setlist]]\nname = 'cool'\nscenes = ['blue', 'green']\nend = 'loop'
        [[layer]]\nname = 'under'\ntype = 'deck'
        [[layer]]\nname = 'over'\ntype = 'deck'\nsetlist = 'cool'\nopacity = 0.2",
        plain_scenes(&[("red", RED), ("green", GREEN), ("blue", BLUE)])
    ))
}

#[test]
fn two_decks_mix_any_scene_over_any_other() {
    let mut rig = two_decks();
    for (command, color) in [
        ("/goto 1", [204, 0, 51]),
        ("/show/over/next", [204, 51, 0]),
        ("/next", GREEN),
        ("/show/over/goto \"red\"", [51, 204, 0]),
        ("/show/over/blend \"add\"", [51, 255, 0]),
        ("/show/under/visible 0", [51, 0, 0]),
    ] {
        assert_eq!(centre(&rig.picture(&[command])), color, "{command}");
    }
}

#[test]
fn each_deck_has_its_own_clock() {
    let mut rig = two_decks();
    rig.step(&[]);
    rig.step(&["/show/over/goto \"red\""]);
    rig.step(&[]);
    assert_eq!([rig.read("/time"), rig.read("/show/over/time")], [0.2, 0.1]);
    assert_eq!([rig.read("/current"), rig.read("/show/over/current")], ["red", "red"]);
}

#[test]
fn a_top_level_layer_runs_on_across_switches() {
    let folder = Folder::with_show(
        "size = [4, 4]\nfps = 10
        [[scene]]\n[[scene.layer]]\nsource = 'clock.wgsl'\nparams = { tint = 'red' }
        [[layer]]\nsource = 'clock.wgsl'\nblend = 'add'",
    );
    folder.write(
        "clock.wgsl",
        "var<private> tint = vec3f(0, 1, 0); // @color
        fn shade(uv: vec2f) -> vec4f { return vec4f(tint * time / 2.55, 1.0); }",
    );
    let mut rig = Rig::open(&folder);
    rig.frame = 5;
    assert_eq!(centre(&rig.picture(&[])), [50, 50, 0]);
    assert_eq!(centre(&rig.picture(&["/next"])), [0, 60, 0]);
    assert_eq!(centre(&rig.picture(&["/seek 2"])), [200, 70, 0]);
}

#[test]
fn a_layer_below_the_deck_shows_through_a_transparent_scene() {
    let mut rig = Rig::of_text(
        "size = [4, 4]
        scene = [{ name = 'clear' }, { background = '#0000ff33' }, { background = 'blue' }]
        layer = [{ type = 'solid', color = 'red' }, { type = 'deck' }]",
    );
    let seen = [&[][..], &["/next"], &["/next"], &["/next"]].map(|commands| centre(&rig.picture(commands)));
    assert_eq!(seen, [RED, [204, 0, 51], BLUE, RED]);
}
