//! Setlists, random jumps and timers.

use std::collections::HashSet;

use throwlight::{Advance, End, Options, Show};

use crate::support::*;

fn show(rest: &str) -> String {
    format!(
        "size = [4, 4]\nfps = 10\n{}{rest}",
        plain_scenes(&["a", "b", "c", "d", "e"].map(|name| (name, RED)))
    )
}

fn two_setlists(first_end: &str) -> Rig {
    Rig::of_text(&show(&format!(
        "[[setlist]]\nname = 'early'\nscenes = ['b', 'a']\nend = '{first_end}'
         [[setlist]]\nname = 'late'\nscenes = ['c', {{ scene = 'a', cue = '12.5' }}, 'd']"
    )))
}

fn scenes_after(rig: &mut Rig, command: &str, times: usize) -> String {
    (0..times).map(|_| rig.scene_after(&[command])).collect()
}

#[test]
fn with_no_setlist_scenes_play_in_file_order_and_wrap() {
    let mut rig = Rig::of_text(&show(""));
    assert_eq!(rig.scene_after(&[]), "a");
    assert_eq!(scenes_after(&mut rig, "/next", 6), "bcdeab");
    assert_eq!(scenes_after(&mut rig, "/previous", 3), "aed");
}

#[test]
fn a_setlist_goes_on_loops_or_holds_at_its_end() {
    for (end, played) in [("next", "acadba"), ("loop", "ababab"), ("hold", "aaaaaa")] {
        assert_eq!(scenes_after(&mut two_setlists(end), "/next", 6), played, "{end}");
    }
    assert_eq!(scenes_after(&mut two_setlists("next"), "/previous", 5), "dacab");
}

#[test]
fn next_reports_the_end_of_the_list() {
    let mut rig = two_setlists("hold");
    assert_eq!([(); 2].map(|()| rig.engine.scenes().next()), [Advance::Next, Advance::EndOfList(End::Hold)]);
}

#[test]
fn scenes_are_reached_by_name_place_cue_and_setlist() {
    let mut rig = two_setlists("next");
    for (command, scene, setlist) in [
        ("/goto 2", "a", "early"),
        ("/goto \"D\"", "d", "late"),
        ("/next-setlist", "b", "early"),
        ("/cue 12.5", "a", "late"),
        ("/next", "d", "late"),
        ("/goto \"e\"", "e", "late"),
        ("/previous", "d", "late"),
        ("/setlist \"early\"", "b", "early"),
    ] {
        assert_eq!(rig.scene_after(&[command]), scene, "{command}");
        assert_eq!(rig.read("/setlist"), setlist, "{command}");
    }
}

#[test]
fn a_jump_to_nowhere_is_an_error_and_the_scene_plays_on() {
    let mut rig = two_setlists("next");
    for (command, message) in [
        ("/goto \"zed\"", "unknown scene `zed`"),
        ("/goto 3", "this setlist has 1 to 2"),
        ("/goto 0", "there is no scene 0"),
        ("/cue \"13\"", "there is no cue `13`"),
        ("/setlist \"lat\"", "did you mean `late`?"),
        ("/seek -1", "cannot seek"),
        ("/show/other/next", "unknown deck `other`"),
    ] {
        let (_, problems) = rig.attempt(&[command]);
        assert!(problems.concat().contains(message), "{command}: {problems:?}");
        assert_eq!(rig.read("/current"), "b");
        assert_eq!(rig.read("/time"), (rig.frame - 1) as f64 / 10.0);
    }
}

#[test]
fn random_plays_all_others_before_any_repeats_and_follows_the_seed() {
    let folder = Folder::with_show(&show(""));
    let played = |seed| {
        let mut options = Options::default();
        (options.seed, options.rehearses) = (seed, false);
        let mut rig = Rig::on(gpu(), Show::new().with_file(folder.path("")).unwrap(), options);
        rig.scene_after(&[]) + &scenes_after(&mut rig, "/random", 80)
    };
    let orders = [1, 2, 3].map(played);
    for order in &orders {
        // A round is the scene that plays and the four others.
        for round in order.as_bytes().windows(5).step_by(4) {
            assert_eq!(round.iter().collect::<HashSet<_>>().len(), 5, "{order}");
        }
    }
    assert_eq!(orders.iter().collect::<HashSet<_>>().len(), 3);
    assert_eq!(played(2), orders[1]);
}

#[test]
fn random_keeps_to_the_setlist_and_leaves_a_lone_scene_playing() {
    assert_eq!(scenes_after(&mut two_setlists("next"), "/random", 4), "abab");
    let mut rig = Rig::of_text(&show("[[setlist]]\nscenes = ['c', 'c']"));
    assert_eq!(scenes_after(&mut rig, "/random", 3), "ccc");
    assert_eq!(rig.read("/time"), 0.2);
}

const TIMED: &str = "size = [4, 4]\nfps = 10
    scene = [{ name = 'a', seconds = 0.3 }, { name = 'b', seconds = 0.15 }]
    [[setlist]]\nscenes = ['a', 'b', { scene = 'a', seconds = 0.1 }]";

#[test]
fn timers_advance_on_exact_frames_however_many_are_skipped() {
    const ROUND: [(&str, f64); 6] = [("a", 0.0), ("a", 0.1), ("a", 0.2), ("b", 0.0), ("b", 0.1), ("a", 0.0)];
    let mut rig = Rig::of_text(TIMED);
    for frame in (0..14).chain([17, 40, 1003, 60_004]) {
        rig.frame = frame;
        let (scene, time) = ROUND[frame as usize % ROUND.len()];
        assert_eq!(rig.scene_after(&[]), scene, "frame {frame}");
        assert_eq!(rig.read("/time"), time, "frame {frame}");
    }
}

#[test]
fn a_command_in_a_timers_frame_advances_once_and_a_seek_moves_the_timer() {
    let mut rig = Rig::of_text(TIMED);
    rig.frame = 3;
    assert_eq!(rig.scene_after(&["/next"]), "b");
    assert_eq!(rig.scene_after(&["/goto 1", "/seek 0.2"]), "a");
    assert_eq!(rig.scene_after(&[]), "b");
}
