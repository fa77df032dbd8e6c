//! Valid files, cut short or changed at random.

use serde_json::{Value, json};

use crate::gltf_writer::Gltf;
use crate::studio_writer::*;
use crate::*;

const CASES: u64 = 1500;

fn studio() -> Bytes {
    let groups = [chunk(0x4150, &[shorts(&[1, 0, 3, 0])]), chunk(0x4130, &[text("m"), shorts(&[1, 1])])];
    let corners = points(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let matrix = chunk(0x4160, &[floats(&[-1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 2.0, 0.0, 0.0])]);
    let map = chunk(0xA200, &[chunk(0xA300, &[text("A.PNG")]), chunk(0xA354, &[floats(&[2.0])])]);
    let editor = [
        material("m", &[percent(0xA050, 25), map]),
        object("a", 0x4100, &[corners, matrix, faces(&[[0, 1, 2], [0, 2, 3]], &groups)]),
        camera("eye", [1.0; 3], [0.0; 3]),
        object("spot", 0x4600, &[floats(&[3.0; 3]), chunk(0x4610, &[floats(&[0.0, 0.0, 0.0, 20.0, 50.0])])]),
    ];
    let path = track(POSITION, &[(0, 0, &[0.0; 3]), (3, 0b11001, &[0.5; 6]), (5, 0, &[2.0; 3])]);
    let nodes = [
        node(0, "a", NO_PARENT, &[path, track(ROTATION, &[(0, 0, &[1.0; 4]), (4, 0, &[2.0; 4])])]),
        node(1, "a", 2, &[instance("b"), chunk(0xB013, &[floats(&[1.0; 3])]), still(SCALE, &[2.0; 3])]),
        node_of_kind(0xB003, 2, "eye", 0, &[track(0xB024, &[(0, 0, &[0.0]), (2, 0, &[9.0])])]),
        node_of_kind(0xB004, 3, "eye", NO_PARENT, &[]),
    ];
    file(&editor, &nodes)
}

/// Loads each file, which gives either an error that names it or a model that can be used. Both must occur.
fn assert_survives(name: &str, damaged: impl Fn(&mut fastrand::Rng) -> Vec<u8>) {
    let (folder, mut loaded) = (Folder::with(&["a.png"]), 0);
    for seed in 0..CASES {
        match folder.load(name, damaged(&mut fastrand::Rng::with_seed(seed))) {
            Err(problem) => {
                assert!(problem.place.is_some_and(|place| place.file.ends_with(name)), "seed {seed}")
            }
            Ok(model) => {
                loaded += 1;
                assert!(!model.bounds().is_empty() && model.bounds().size().is_finite(), "seed {seed}");
                for channel in model.animations.iter().flat_map(|clip| &clip.channels) {
                    let mut numbers = Vec::new();
                    channel.sample(0.05, &mut numbers);
                    assert!(!numbers.is_empty(), "seed {seed}");
                }
            }
        }
    }
    assert!((CASES / 20..CASES * 19 / 20).contains(&loaded), "{loaded} of {CASES} loaded");
}

fn with_changed_bytes(sound: &[u8], from: usize, random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(from..bytes.len());
        bytes[at] =
            [0, 0x7F, 0xFF, b'-', b'9', bytes[at] ^ 1 << random.u8(..8), random.u8(..)][random.usize(..7)];
    }
    bytes
}

#[test]
fn a_binary_file_cut_anywhere_is_refused() {
    for (name, whole) in [("cut.3ds", studio()), ("cut.glb", Gltf::with_everything().glb())] {
        assert!(load(name, &whole).triangles() > 0);
        (0..whole.len()).for_each(|length| {
            assert_refused(name, &whole[..length], if length < 4 { "" } else { "cut short" })
        });
    }
}

#[test]
fn changed_bytes_in_a_3ds_do_no_harm() {
    let sound = studio();
    assert_survives("a.3ds", |random| with_changed_bytes(&sound, 0, random));
}

#[test]
fn changed_bytes_in_a_glb_do_no_harm() {
    let gltf = Gltf::with_everything();
    let sound = gltf.glb();
    assert_survives("a.glb", |random| {
        let from = if random.bool() { 0 } else { sound.len() - gltf.buffer.len() };
        with_changed_bytes(&sound, from, random)
    });
}

#[test]
fn changed_bytes_in_an_obj_do_no_harm() {
    let sound = b"mtllib a.png\nv 0 0 0 1 0 0\nv 4 0 0\nv 1 1 0\nv 0 4 0\nvt 0 1\nvn 0 0 1\ns 1\nusemtl a\nf 1/1 2//1 3 -1/-1/-1\nf 1 2 4\n";
    assert_survives("a.obj", |random| with_changed_bytes(sound, 0, random));
}

#[test]
fn changed_values_in_a_gltf_do_no_harm() {
    let sound = Gltf::with_everything();
    assert_survives("a.glb", |random| {
        let mut gltf = sound.clone();
        let mut value = &mut gltf.json;
        loop {
            let count =
                value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
            if count == 0 || random.u8(..12) == 0 {
                break;
            }
            value = match value {
                Value::Object(fields) => fields.values_mut().nth(random.usize(..count)).unwrap(),
                items => &mut items[random.usize(..count)],
            };
        }
        let values = json!([
            random.u8(..4),
            random.u8(..12),
            random.u16(5120..5127),
            u32::MAX,
            u64::MAX,
            -1,
            1e39,
            null,
            [],
            {},
            "MAT4"
        ]);
        *value = values[random.usize(..11)].clone();
        if gltf.json.is_object() { gltf.glb() } else { gltf.json.to_string().into() }
    });
}
