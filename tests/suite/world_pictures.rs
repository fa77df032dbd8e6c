//! What worlds look like, against arithmetic done here.

use image::RgbImage;
use serde_json::json;
use throwlight::glam::{DVec3, Vec3};
use throwlight::{Gpu, Options, Show};

use crate::support::*;

/// 64 pixels square, seen from +Z without perspective: 16 pixels to a unit, with the origin in the middle.
fn show(layer: &str, objects: &[&str], nodes: &str) -> String {
    let camera =
        "name = 'eye'; type = 'camera'; projection = 'orthographic'; height = 4; position = [0, 0, 10]";
    let objects: String =
        [camera].iter().chain(objects).map(|object| format!("[[scene.layer.object]]\n{object}\n")).collect();
    let layer =
        format!("[[scene.layer]]\nname = 'w'; type = 'world'; antialias = false; ambient = 'black'; {layer}");
    format!("size = [64, 64]\n[[scene]]\n{layer}\n{objects}{nodes}").replace("; ", "\n")
}

fn rig(layer: &str, objects: &[&str], nodes: &str) -> Rig {
    Rig::of_text(&show(layer, objects, nodes))
}

fn at(picture: &RgbImage, x: f64, y: f64) -> Rgb {
    picture[((32.0 + x * 16.0) as u32, (32.0 - y * 16.0) as u32)].0
}

fn to_world(x: f64, y: f64) -> (f64, f64) {
    ((x - 32.0) / 16.0, (32.0 - y) / 16.0)
}

fn grey(light: f64) -> Rgb {
    let encoded = if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    [(encoded.min(1.0) * 255.0).round() as u8; 3]
}

const CHALK: &str = "[[scene.node]]; name = 'chalk'; type = 'material'; roughness = 1\n";

#[test]
fn children_turn_with_their_parents_and_the_nearer_hides_the_farther() {
    let objects = [
        "name = 'hand'; parent = 'arm'; model = 'plane'; position = [1, 0, 1]; color = 'red'",
        "name = 'arm'; spin = [0, 0, 90]",
        "model = 'plane'; scale = [3, 0.5, 1]; position = [0, 1, 0]; color = 'blue'",
    ];
    let mut rig = rig("lit = false", &objects, "");
    for (frame, angle) in [(0, 0.0_f64), (20, 30.0), (60, 90.0)] {
        rig.frame = frame;
        let (sin, cos) = angle.to_radians().sin_cos();
        let expected = |x, y| match to_world(x, y) {
            (x, y) if (x * cos + y * sin - 1.0).abs() < 0.5 && (y * cos - x * sin).abs() < 0.5 => RED,
            (x, y) if x.abs() < 1.5 && (y - 1.0).abs() < 0.25 => BLUE,
            _ => BLACK,
        };
        assert_pixels("turned", &rig.picture(&[]), 0, |x, y| away_from_edges(x, y, 0.1, expected));
    }
}

#[test]
fn perspective_shrinks_with_distance() {
    let mut rig = rig("lit = false", &["model = 'plane'; scale = 4; position = [2, 0, 0]"], "");
    let picture = rig.picture(&["/active/w/eye/projection \"perspective\"", "/active/w/eye/fov 90"]);
    // At a distance of 10 it sees 20 units across its 64 pixels.
    let expected =
        |x: f64, y: f64| if (32.0..44.8).contains(&x) && (y - 32.0).abs() < 6.4 { WHITE } else { BLACK };
    assert_pixels("perspective", &picture, 0, |x, y| away_from_edges(x, y, 0.1, expected));
}

#[test]
fn light_follows_the_cosine_law_in_linear_light_under_any_scale() {
    let light = "type = 'directional'; position = [1, 1, 2]; intensity = 0.8; shadows = false";
    for scale in [[3.6, 3.6, 3.6], [3.6, 1.8, 3.0], [-3.6, 3.0, 1.5]] {
        let picture =
            rig("", &[light, &format!("model = 'sphere'; material = 'chalk'; scale = {scale:?}")], CHALK)
                .picture(&[]);
        let radii = DVec3::from(scale).abs() / 2.0;
        assert_pixels("an ellipsoid", &picture, 4, |x, y| {
            let (x, y) = to_world(f64::from(x) + 0.5, f64::from(y) + 0.5);
            let height = 1.0 - (x / radii.x).powi(2) - (y / radii.y).powi(2);
            let normal = (DVec3::new(x, y, height.sqrt() * radii.z) / (radii * radii)).normalize();
            let cosine = normal.dot(DVec3::new(1.0, 1.0, 2.0).normalize());
            if height < -0.1 {
                Some(BLACK)
            } else {
                (height > 0.3 && cosine > 0.3).then(|| grey(0.8 * cosine))
            }
        });
    }
}

#[test]
fn a_point_light_falls_with_the_square_and_a_spot_keeps_to_its_cone() {
    let objects = [
        "name = 'lamp'; type = 'point'; position = [0, 0, 2]; reach = 1; intensity = 2",
        "model = 'plane'; scale = 5; material = 'chalk'",
    ];
    let mut rig = rig("", &objects, CHALK);
    let lit = |x: f64, y: f64| grey(2.0 * 2.0 / (x * x + y * y + 4.0).powf(1.5));
    let place = |x: u32, y: u32| to_world(f64::from(x) + 0.5, f64::from(y) + 0.5);
    assert_pixels("point", &rig.picture(&[]), 3, |x, y| Some(lit(place(x, y).0, place(x, y).1)));
    let spot = rig.picture(&[
        "/active/w/lamp/beam \"spot\"",
        "/active/w/lamp/angle 60",
        "/active/w/lamp/softness 0",
    ]);
    assert_pixels("spot", &spot, 3, |x, y| {
        let ((x, y), edge) = (place(x, y), 2.0 * 30_f64.to_radians().tan());
        ((x.hypot(y) - edge).abs() > 0.05).then(|| if x.hypot(y) < edge { lit(x, y) } else { BLACK })
    });
}

#[test]
fn every_kind_of_light_casts_its_shadow_where_geometry_puts_it() {
    // From (-2, 0, 4), a unit square at (-1, 0, 2) shades a square of 2 about the origin; parallel light, one of 1.
    for (beam, half) in [("directional", 0.5), ("spot", 1.0), ("point", 1.0)] {
        let light = format!("type = '{beam}'; position = [-2, 0, 4]; reach = 5; angle = 120");
        let objects =
            [&light, "model = 'plane'; scale = 5", "name = 'card'; model = 'plane'; position = [-1, 0, 2]"];
        let mut rig = rig("", &objects, "");
        let picture = rig.picture(&[]);
        let is_dark = |picture: &RgbImage, x, y| at(picture, x, y)[0] < 10;
        for (x, y) in [(1.0, 0.0), (0.0, 1.0), (0.0, -1.0)] {
            assert!(is_dark(&picture, x * (half - 0.1), y * (half - 0.1)), "{beam} inside {x} {y}");
            assert!(!is_dark(&picture, x * (half + 0.1), y * (half + 0.1)), "{beam} outside {x} {y}");
        }
        assert!(!is_dark(&picture, -1.0, 0.0), "{beam}: the card shades itself");
        assert!(!is_dark(&rig.picture(&["/active/w/shadows 0"]), 0.0, 0.0));
        assert!(!is_dark(&rig.picture(&["/active/w/shadows 1", "/active/w/card/visible 0"]), 0.0, 0.0));
    }
}

#[test]
fn a_mirrored_one_sided_surface_still_shows_its_front_and_not_its_back() {
    let material = "[[scene.node]]; name = 'front'; type = 'material'; double_sided = false";
    let mut rig = rig("lit = false", &["name = 'p'; model = 'plane'; material = 'front'"], material);
    for opacity in [1.0, 0.6] {
        let shown = [(255.0 * opacity) as u8; 3];
        for (scale, turn, expected) in
            [("1, 1, 1", 0, shown), ("-1, 1, 1", 0, shown), ("1, 1, 1", 180, BLACK), ("1, 1, -1", 0, BLACK)]
        {
            let commands = [
                format!("/active/w/p/scale {scale}"),
                format!("/active/w/p/rotation 0, {turn}, 0"),
                format!("/active/w/p/opacity {opacity}"),
            ];
            assert_near(centre(&rig.picture(&commands.each_ref().map(String::as_str))), expected, 1);
        }
    }
}

#[test]
fn a_solid_shows_its_inside_to_a_camera_within_it() {
    let mut rig = rig("lit = false", &["model = 'cube'; scale = 3"], "");
    for commands in
        [["position 0, 0, 9", "near 0"], ["position 0, 0, 1", "near 0"], ["position 0, 0, 9", "near 9"]]
    {
        for projection in ["projection \"orthographic\"", "projection \"perspective\""] {
            let commands =
                [commands[0], commands[1], projection].map(|command| format!("/active/w/eye/{command}"));
            assert_eq!(centre(&rig.picture(&commands.each_ref().map(String::as_str))), WHITE, "{commands:?}");
        }
    }
}

#[test]
fn what_is_transparent_is_blended_from_back_to_front() {
    let objects = [
        "name = 'r'; model = 'plane'; position = [0, 0, 1]; color = [1, 0, 0, 0.5]",
        "model = 'disc'; color = [0, 0, 1, 0.5]",
    ];
    let mut rig = rig("lit = false", &objects, "");
    assert_near(centre(&rig.picture(&[])), [128, 0, 64], 1);
    assert_near(centre(&rig.picture(&["/active/w/r/position 0, 0, -1"])), [64, 0, 128], 1);
}

#[test]
fn antialiasing_greys_edges_and_wireframe_leaves_faces_empty() {
    let material = "[[scene.node]]; name = 'm'; type = 'material'";
    let mut rig =
        rig("lit = false", &["model = 'plane'; scale = 2; rotation = [0, 0, 20]; material = 'm'"], material);
    let count = |picture: RgbImage, range: std::ops::RangeInclusive<u8>| {
        picture.pixels().filter(|pixel| range.contains(&pixel[0])).count()
    };
    assert_eq!(count(rig.picture(&[]), 1..=254), 0);
    assert!((80..200).contains(&count(rig.picture(&["/active/w/antialias 1"]), 1..=254)));
    // Four sides of 32 pixels and a diagonal of 45.
    let lines = count(rig.picture(&["/active/w/antialias 0", "/active/m/shading \"wireframe\""]), 255..=255);
    assert!((130..200).contains(&lines), "{lines}");
}

#[test]
fn a_file_a_layer_or_a_node_can_be_a_texture() {
    let nodes = "[[scene.node]]; name = 'm'; type = 'material'; texture = 'q.png'
        [[scene.node]]; name = 'negative'; type = 'invert'; input = { from = 'q.out' }
        [[scene.layer]]; source = 'q.png'; visible = false";
    let folder = Folder::with_show(&show(
        "lit = false",
        &["model = 'plane'; scale = 4; material = { from = 'm.out' }"],
        nodes,
    ));
    let mut rig = Rig::open(folder.write_image("q.png", &quarters(64, 64)));
    let check = |picture: RgbImage, change: fn(Rgb) -> Rgb| {
        assert_pixels("texture", &picture, 1, |x, y| {
            away_from_edges(x, y, 1.5, |x, y| change(quarter_at(x / 64.0, y / 64.0)))
                .filter(|_| (1..63).contains(&x) && (1..63).contains(&y))
        });
    };
    check(rig.picture(&[]), |color| color);
    check(rig.picture(&["/connect \"q.out\", \"/active/m/texture\""]), |color| color);
    check(rig.picture(&["/connect \"negative.out\", \"/active/m/texture\""]), |color| {
        color.map(|value| 255 - value)
    });
    check(rig.picture(&["/active/negative/amount 0"]), |color| color);
    assert!(rig.attempt(&["/connect \"w.out\", \"/active/m/texture\""]).1[0].contains("cycle"));
}

#[test]
fn a_thousand_nodes_make_one_load_and_a_call_for_each_material_and_none_out_of_view() {
    let objects: Vec<String> = (0..1000)
        .map(|n| {
            format!(
                "parent = 'all'; model = '{}two.obj'; position = [0, 0, {}]",
                ["", "./"][n % 2],
                n as f32 / 1000.0
            )
        })
        .collect();
    let objects: Vec<&str> = objects.iter().map(String::as_str).chain(["name = 'all'"]).collect();
    let folder = Folder::with_show(&show("lit = false", &objects, ""));
    folder.write("two.mtl", "newmtl r\nKd 1 0 0\nnewmtl b\nKd 0 0 1\n");
    folder.write(
        "two.obj",
        "mtllib two.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nusemtl r\nf 1 2 3\nusemtl b\nf 1 3 4\n",
    );
    let mut rig = Rig::open(&folder);
    assert_eq!((rig.step(&[]).draw_calls, rig.engine.resources().count::<throwlight::GpuModel>()), (2, 1));
    assert!(rig.step(&[]).submission.is_none(), "a still tree is drawn again");
    assert_eq!(rig.step(&["/active/w/all/position 9, 0, 0"]).draw_calls, 0);
}

#[test]
fn live_edits_give_the_picture_of_a_show_written_that_way() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let attributes = ["position", "spin", "scale", "visible", "opacity", "model"];
        let value = |random: &mut fastrand::Rng, attribute: &str| {
            let vector = Vec3::from(std::array::from_fn(|_| f32::from(random.i8(-20..20)) / 10.0 + 0.05));
            match attribute {
                "position" => json!(vector.to_array()),
                "spin" => json!((vector * 50.0 * f32::from(random.u8(..8) == 0)).to_array()),
                "scale" => json!([vector.x.signum() * 0.7, 0.7, 0.7]),
                "visible" => json!(random.u8(..6) > 0),
                "opacity" => json!([1.0, 1.0, 0.5][random.usize(..3)]),
                _ => json!(["cube", "tetrahedron", ""][random.usize(..3)]),
            }
        };
        let parents: Vec<usize> = (0..300).map(|node: usize| random.usize(..node.max(1)) / 3).collect();
        let mut values: Vec<_> =
            (0..300).map(|_| attributes.map(|attribute| value(&mut random, attribute))).collect();
        (values[0][3], values[0][4]) = (json!(true), json!(1));
        let open = |values: &[[serde_json::Value; 6]]| {
            let object = |(node, own): (usize, &[serde_json::Value; 6])| {
                let lines: String =
                    attributes.iter().zip(own).map(|(name, value)| format!("{name} = {value}\n")).collect();
                let parent = if node == 0 { String::new() } else { format!("n{}", parents[node]) };
                format!("name = 'n{node}'; parent = '{parent}'; color = '#{:06x}'; {lines}", node * 55_555)
            };
            let objects: Vec<String> = values.iter().enumerate().map(object).collect();
            rig("lit = false", &objects.iter().map(String::as_str).collect::<Vec<_>>(), "")
        };
        let mut live = open(&values);
        for _ in 0..25 {
            let (node, attribute) = (random.usize(1..60), random.usize(..6));
            values[node][attribute] = value(&mut random, attributes[attribute]);
            live.step(&[&format!("/active/w/n{node}/{} {}", attributes[attribute], values[node][attribute])]);
        }
        let mut written = open(&values);
        written.frame = live.frame;
        let expected = written.picture(&[]);
        assert!(expected.pixels().filter(|pixel| pixel.0 != BLACK).count() > 200);
        assert_same(&format!("seed {seed}"), &live.picture(&[]), &expected, 0);
    }
}

#[test]
fn repeaters_lay_out_copies_that_are_nodes_too() {
    let mut rig = rig(
        "lit = false",
        &["name = 'g'; type = 'grid'; model = 'plane'; count = [3, 2, 1]; spacing = 1; copy_scale = 0.5"],
        "",
    );
    let expected = |x, y| {
        let (x, y) = to_world(x, y);
        if (x - x.round()).abs() < 0.25 && x.abs() < 1.5 && (y.abs() - 0.5).abs() < 0.25 {
            WHITE
        } else {
            BLACK
        }
    };
    assert_pixels("grid", &rig.picture(&[]), 0, |x, y| away_from_edges(x, y, 0.1, expected));
    assert_eq!(at(&rig.picture(&["/active/w/g/6/color \"red\""]), 1.0, 0.5), RED);
    assert_eq!(at(&rig.picture(&["/active/w/g/spacing 1.5"]), 1.5, 0.75), RED);
    assert_eq!(at(&rig.picture(&["/active/w/g/count 1, 1, 1"]), 0.0, 0.0), WHITE);
    assert!(rig.attempt(&["/active/w/g/count 1e6, 1e6, 1e6"]).1[0].contains("at most"));
    let ring = self::rig("", &["name = 'r'; type = 'ring'; count = 4; radius = 2"], "");
    assert_eq!(ring.read("/active/w/r/2/position/x"), json!(2.0));
}

#[test]
fn the_automatic_camera_holds_everything_however_it_spins() {
    let text = "size = [96, 64]\n[[scene]]\n[[scene.layer]]\ntype = 'world'\nantialias = false
        [[scene.layer.object]]\nname = 'a'\nposition = [100, 0, 0]\nspin = [0, 0, 7]
        [[scene.layer.object]]\nparent = 'a'\nmodel = 'cube'\nposition = [3, 0, 0]";
    let mut rig = Rig::of_text(text);
    for frame in (0..3100).step_by(155) {
        rig.frame = frame;
        let picture = rig.picture(&[]);
        let lit: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0 != BLACK).collect();
        assert!(
            lit.len() > 30 && lit.iter().all(|(x, y, _)| (1..95).contains(x) && (1..63).contains(y)),
            "frame {frame}"
        );
    }
}

#[test]
fn changing_nodes_while_a_show_plays_makes_nothing_and_new_files_load_behind_the_old() {
    let nodes = "[[scene.node]]; name = 'm'; type = 'material'; shading = 'unlit'; color = 'red'; double_sided = false";
    let folder = Folder::with_show(&show(
        "",
        &["name = 'a'; model = 'cube'", "model = 'sphere'; visible = false"],
        nodes,
    ));
    folder.write("big.obj", "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    let mut rig =
        Rig::on(&Gpu::open().unwrap(), Show::new().with_file(folder.path("")).unwrap(), Options::default());
    for command in ["model \"sphere\"", "material \"m\"", "scale -1, 1, 1", "opacity 0.5", "opacity 1"] {
        rig.step(&[&format!("/active/w/a/{command}")]);
    }
    assert_eq!((centre(&rig.picture(&[])), rig.engine.created_after_start()), (RED, 0));
    rig.step(&["/active/w/a/model \"big.obj\""]);
    eventually(RED, || {
        let picture = rig.picture(&[]);
        assert_eq!(centre(&picture), RED, "the node went bare");
        at(&picture, 1.9, 0.0)
    });
    let mut problems = rig.attempt(&["/active/w/a/model \"lost.obj\""]).1;
    eventually(1, || {
        problems.extend(rig.attempt(&[]).1);
        problems.len()
    });
    assert!(problems[0].contains("lost.obj") && rig.read("/active/w/a/model") == "big.obj");
}

#[test]
fn skins_morphs_and_clips_move_the_picture_and_their_nodes_take_commands() {
    // A unit square from the origin, skinned to `bone`. The clip moves that by 1 in x, and a morph by 1 in y.
    let floats = [
        [0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.].as_slice(),
        &[0., 1., 0.].repeat(4),
        &[1., 0., 0., 0.].repeat(4),
        &[0., 1.],
        &[0., 0., 0., 1., 0., 0.],
        &[0.; 4],
    ];
    let bytes: Vec<u8> = floats.concat().iter().flat_map(|number: &f32| number.to_le_bytes()).collect();
    let accessor = |floats: usize, count: usize, kind: &str, component: u32| json!({ "bufferView": 0, "byteOffset": floats * 4, "count": count, "type": kind, "componentType": component });
    let gltf = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 1] }],
        "buffers": [{ "uri": "m.bin", "byteLength": bytes.len() }], "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": [accessor(0, 4, "VEC3", 5126), accessor(12, 4, "VEC3", 5126), accessor(24, 4, "VEC4", 5126), accessor(40, 2, "SCALAR", 5126), accessor(42, 2, "VEC3", 5126), accessor(48, 4, "VEC4", 5121)],
        "nodes": [{ "name": "the skin", "mesh": 0, "skin": 0 }, { "name": "bone" }], "skins": [{ "joints": [1] }],
        "meshes": [{ "primitives": [{ "mode": 5, "attributes": { "POSITION": 0, "WEIGHTS_0": 2, "JOINTS_0": 5 }, "targets": [{ "POSITION": 1 }] }] }],
        "animations": [{ "name": "slide", "samplers": [{ "input": 3, "output": 4 }], "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }] }],
    });
    let objects = [
        "name = 'm'; model = 'm.gltf'",
        "parent = 'm/bone'; model = 'plane'; position = [-1, -1, 0]; color = 'red'",
    ];
    let folder = Folder::with_show(&show("lit = false", &objects, ""));
    let mut rig = Rig::open(folder.write("m.gltf", gltf.to_string()).write("m.bin", bytes));
    rig.frame = 30;
    let steps: [(&[&str], f64, f64); 4] = [
        (&[], 0.5, 0.0),
        (&["/active/w/m/bone/position -1, 0, 0", "/active/w/the_skin/params/morph-1 0.75"], -1.0, 0.75),
        (
            &[
                "/reset \"/active/w/m/bone/position\"",
                "/active/w/m/animation_speed 0",
                "/active/w/m/animation_time 0.25",
            ],
            0.25,
            0.75,
        ),
        (&["/active/w/m/animation \"none\""], 0.0, 0.75),
    ];
    for (commands, right, up) in steps {
        let expected = |x, y| match to_world(x, y) {
            (x, y) if (0.0..1.0).contains(&(x - right)) && (0.0..1.0).contains(&(y - up)) => WHITE,
            (x, y) if (x - right + 1.0).abs() < 0.5 && (y + 1.0).abs() < 0.5 => RED,
            _ => BLACK,
        };
        assert_pixels(&commands.join(" "), &rig.picture(commands), 0, |x, y| {
            away_from_edges(x, y, 0.1, expected)
        });
    }
    assert!(rig.attempt(&["/active/w/m/animation \"slid\""]).1[0].contains("did you mean `slide`"));
}

#[test]
fn objects_take_and_give_wires() {
    let objects = [
        "name = 'a'; params = { lift = 0.5 }; position = { expr = '[time, a.params.lift, 0]' }",
        "name = 'b'; model = 'cube'; scale = { from = 'w.a.position' }; params = { wide = { from = 'b.size.x' } }",
    ];
    let mut rig = rig("", &objects, "");
    rig.frame = 120;
    rig.step(&["/active/w/a/params/lift 3"]);
    assert_eq!(rig.read("/active/w/b/scale"), json!([2.0, 3.0, 0.0]));
    rig.step(&[]);
    assert_eq!(rig.read("/active/w/b/params/wide"), json!(2.0));
    rig.step(&["/active/w/b/parent \"a\""]);
    assert_eq!(rig.read("/active/w/b/world_position/y"), json!(3.0));
    assert!(rig.attempt(&["/active/w/a/parent \"b\""]).1[0].contains("cycle"));
    let far = "size = [32, 32]\n[[scene]]\n[[scene.layer]]\ntype = 'world'\nlit = false\n[[scene.layer.object]]\nmodel = 'cube'\nposition = { expr = '[50, 0, 0]' }";
    assert_eq!(
        centre(&Rig::of_text(far).picture(&[])),
        WHITE,
        "the automatic camera has not followed the wire"
    );
}

#[test]
fn faults_in_a_world_are_named_with_their_lines() {
    let objects = [
        "name = 'a'; parent = 'b'",
        "name = 'b'; parent = 'a'",
        "parent = 'eyes'",
        "material = 'chlak'",
        "type = 'spto'",
        "postion = 1",
    ];
    let messages = [
        "15: these parents make a cycle: a -> b -> a",
        "22: unknown object `eyes`; did you mean `eye`?",
        "24: unknown material `chlak`; did you mean `chalk`?",
        "26: unknown object type `spto`; did you mean `spot`?",
        "28: unknown object key `postion`",
    ];
    Folder::with_show(&show("", &objects, CHALK)).run("run . --headless --for 0").ends(1, &messages);
    let folder = Folder::with_show(&show("", &["model = 'cub'", "model = 'gone.obj'"], ""));
    folder.run("render . -o x.png").ends(1, &["did you mean `cube`", "gone.obj"]);
    folder.run("run . --headless --for 0").ends(0, &["left out"]);
}
