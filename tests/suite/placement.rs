//! Where layers lie on the canvas, and what gradients and edges look like.

use throwlight::glam::DVec2;

use crate::support::*;

#[test]
fn fit_crop_scale_rotation_and_position_put_an_image_where_arithmetic_does() {
    let (canvas, image) = (DVec2::new(160.0, 90.0), DVec2::new(120.0, 160.0));
    let folder = Folder::with_show("size = [160, 90]\n[[scene]]\n[[scene.layer]]\nsource = 'card.png'");
    let mut rig = Rig::open(folder.write_image("card.png", &quarters(120, 160)));
    let mut random = fastrand::Rng::with_seed(5);
    for fit in ["contain", "cover", "stretch"].repeat(12) {
        let mut pair = |least: f64, range: f64| DVec2::new(random.f64(), random.f64()) * range + least;
        let (corner, part, position, mut scale) =
            (pair(0.0, 0.3), pair(0.4, 0.3), pair(0.3, 0.4), pair(0.6, 0.6));
        scale.x *= random.choice([1.0, -1.0]).unwrap();
        let degrees = random.f64() * 720.0 - 360.0;
        let picture = rig.picture(&[
            &format!("/active/card/fit \"{fit}\""),
            &format!("/active/card/crop {}, {}, {}, {}", corner.x, corner.y, part.x, part.y),
            &format!("/active/card/position {position}"),
            &format!("/active/card/scale {scale}"),
            &format!("/active/card/rotation {degrees}"),
        ]);
        let room = canvas / (part * image);
        let zoom = match fit {
            "contain" => DVec2::splat(room.min_element()),
            "cover" => DVec2::splat(room.max_element()),
            _ => room,
        };
        let (sin, cos) = degrees.to_radians().sin_cos();
        let color_at = |x: f64, y: f64| {
            let from_centre = DVec2::new(x, y) - position * canvas;
            // With y down, turning clockwise takes the layer's x axis to (cos, sin).
            let upright =
                DVec2::new(from_centre.dot(DVec2::new(cos, sin)), from_centre.dot(DVec2::new(-sin, cos)));
            let within = upright / (part * image * zoom * scale) + 0.5;
            let uv = corner + within * part;
            if within.min_element() < 0.0 || within.max_element() > 1.0 {
                BLACK
            } else {
                quarter_at(uv.x, uv.y)
            }
        };
        assert_pixels(fit, &picture, 1, |x, y| away_from_edges(x, y, 4.0, color_at));
    }
}

#[test]
fn a_crop_lets_nothing_of_the_rest_bleed_in() {
    let folder = Folder::with_show(
        "size = [64, 64]\n[[scene]]\n[[scene.layer]]\nsource = 'card.png'\ncrop = [0.5, 0, 0.5, 0.5]",
    );
    let picture = Rig::open(folder.write_image("card.png", &quarters(8, 8))).picture(&[]);
    assert_pixels("the green quarter", &picture, 0, |_, _| Some(GREEN));
}

#[test]
fn an_edge_between_pixels_covers_each_by_its_share() {
    let mut rig =
        Rig::of_text("size = [16, 16]\n[[scene]]\n[[scene.layer]]\ntype = 'solid'\nscale = [0.5, 1]");
    let picture = rig.picture(&[&format!("/active/solid/position {}, 0.5", 8.25 / 16.0)]);
    let level = |x| match x {
        4 => 191,
        5..12 => 255,
        12 => 64,
        _ => 0,
    };
    assert_pixels("a bar from 4.25 to 12.25", &picture, 1, |x, _| Some([level(x); 3]));
    assert_pixels("no size", &rig.picture(&["/active/solid/scale 0"]), 0, |_, _| Some(BLACK));
}

#[test]
fn gradients_run_from_edge_to_edge_and_from_centre_to_corner() {
    let mut rig = Rig::of_text("size = [64, 32]\n[[scene]]\n[[scene.layer]]\ntype = 'gradient'");
    let mut check = |command: &str, share: fn(f64, f64) -> f64| {
        assert_pixels(command, &rig.picture(&[command]), 1, |x, y| {
            Some([(share(f64::from(x) + 0.5, f64::from(y) + 0.5) * 255.0).round() as u8; 3])
        });
    };
    check("/active/gradient/angle 0", |x, _| x / 64.0);
    check("/active/gradient/angle 90", |_, y| y / 32.0);
    check("/active/gradient/angle 45", |x, y| (x + y) / 96.0);
    check("/active/gradient/shape \"radial\"", |x, y| (x - 32.0).hypot(y - 16.0) / 32.0_f64.hypot(16.0));
}
