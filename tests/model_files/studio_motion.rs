use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};

use throwlight::glam::{Quat, Vec3};

use crate::studio_writer::*;
use crate::*;

fn channel(track: Bytes) -> Channel {
    let mut model = load("a.3ds", file(&[wedge("w", 0.0, &[])], &[node(0, "w", NO_PARENT, &[track])]));
    model.animations.remove(0).channels.remove(0)
}

fn turned(channel: &Channel, seconds: f32, direction: Vec3) -> Vec3 {
    Quat::from_array(sample(channel, seconds)) * direction
}

#[test]
fn two_keys_move_evenly_at_thirty_frames_a_second() {
    let channel = channel(track(POSITION, &[(30, 0, &[0.0; 3]), (90, 0, &[8.0, 4.0, 2.0])]));
    assert_near(sample(&channel, 0.0), [0.0; 3]);
    assert_near(sample(&channel, 1.5), [2.0, 0.5, -1.0]);
    assert_near(sample(&channel, 9.0), [8.0, 2.0, -4.0]);
}

#[test]
fn tension_continuity_and_bias_shape_the_curve() {
    // X goes 0, 8, 8. Half way through the first span it is 4 + (8 - the middle key's tangent) / 8.
    for (options, middle, tangent) in [
        (0b000, &[8.0, 0.0, 0.0][..], 4.0),
        (0b001, &[1.0, 8.0, 0.0, 0.0], 0.0),
        (0b010, &[-1.0, 8.0, 0.0, 0.0], 8.0),
        (0b101, &[0.5, 0.5, 8.0, 0.0, 0.0], 3.0),
    ] {
        let channel =
            channel(track(POSITION, &[(0, 0, &[0.0; 3]), (30, options, middle), (60, 0, &[8.0, 0.0, 0.0])]));
        assert_near(sample(&channel, 0.5), [4.0 + (8.0 - tangent) / 8.0, 0.0, 0.0]);
    }
}

#[test]
fn unevenly_spaced_keys_on_a_line_keep_an_even_speed() {
    let channel =
        channel(track(POSITION, &[(0, 0, &[0.0; 3]), (30, 0, &[1.0, 0.0, 0.0]), (120, 0, &[4.0, 0.0, 0.0])]));
    [0.5, 1.5, 3.0]
        .into_iter()
        .for_each(|seconds| assert_near(sample(&channel, seconds), [seconds, 0.0, 0.0]));
}

#[test]
fn easing_starts_from_rest() {
    let channel = channel(track(SCALE, &[(0, 0b10000, &[1.0, 1.0, 1.0, 1.0]), (30, 0, &[1.0, 5.0, 1.0])]));
    assert_near(sample(&channel, 0.5), [1.0, 1.0, 2.0]);
}

#[test]
fn one_key_may_hold_whole_turns() {
    let channel = channel(track(ROTATION, &[(0, 0, &[0.0; 4]), (240, 0, &[TAU * 2.0, 0.0, 0.0, 1.0])]));
    assert_near(turned(&channel, 1.0, Vec3::X), [0.0, 0.0, 1.0]);
    assert_near(turned(&channel, 6.0, Vec3::X), [-1.0, 0.0, 0.0]);
}

#[test]
fn each_rotation_is_on_top_of_the_last_about_the_parents_axes() {
    let keys: [(_, _, &[f32]); 2] =
        [(0, 0, &[FRAC_PI_2, 0.0, 0.0, 1.0]), (30, 0, &[FRAC_PI_2, 1.0, 0.0, 0.0])];
    let channel = channel(track(ROTATION, &keys));
    // In the file's axes X goes to -Y, and from there to Z.
    assert_near(turned(&channel, 0.0, Vec3::X), [0.0, 0.0, 1.0]);
    assert_near(turned(&channel, 1.0, Vec3::X), [0.0, 1.0, 0.0]);
}

#[test]
fn a_camera_follows_a_target_whose_parent_moves() {
    let nodes = [
        node(0, "w", NO_PARENT, &[track(POSITION, &[(0, 0, &[0.0; 3]), (60, 0, &[4.0, 0.0, 0.0])])]),
        node_of_kind(
            0xB003,
            1,
            "eye",
            NO_PARENT,
            &[still(POSITION, &[0.0, -2.0, 0.0]), still(0xB024, &[90.0])],
        ),
        node_of_kind(0xB004, 2, "eye", 0, &[still(POSITION, &[0.0; 3])]),
        node(3, "w", 1, &[]),
    ];
    let model = load("a.3ds", file(&[wedge("w", 0.0, &[]), camera("eye", [9.0; 3], [7.0; 3])], &nodes));
    assert_eq!(names(&model), ["w", "eye.Target", "eye.Mount", "w", "eye"]);
    assert_bounds(&model, [0.0, 0.0, -2.0], [1.0, 0.0, 2.0]);
    assert_near(model.nodes[4].rotation * Vec3::X, [0.0, 1.0, 0.0]);
    let aim = model.animations[0].channels.iter().find(|channel| channel.node == 4).unwrap();
    assert_near(turned(aim, 1.0, Vec3::NEG_Z), [FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2]);
    assert_eq!(model.animations[0].seconds(), 2.0);
}
