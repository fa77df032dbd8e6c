//! Random stacks under random live changes, against a compositor that takes no short cuts.

use fastrand::Rng;
use image::RgbaImage;
use serde_json::{Value, json};
use throwlight::glam::{DVec2, DVec4};

use crate::support::w3c::{self, MODES};
use crate::support::*;

const SIDE: u32 = 16;
/// The modes that do not magnify the rounding of the layers below.
const GENTLE_MODES: &[&str] = MODES.split_at(9).0;
const RAMP: &str = "fn shade(uv: vec2f) -> vec4f { return vec4f(uv, fract(time), 0.75); }";
/// The last is for the top-level layers.
const DECK: &str = "type = 'deck'";
const SOURCES: [&str; 7] = [
    "type = 'solid'\ncolor = '#3c8c50'",
    "type = 'solid'\ncolor = '#e6501e80'",
    "type = 'gradient'",
    "source = 'opaque.png'",
    "source = 'sheer.png'",
    "source = 'ramp.wgsl'",
    DECK,
];
const ATTRIBUTES: [&str; 6] = ["visible", "opacity", "blend", "scale", "rotation", "position"];

/// Edges stay on whole pixels, so that the right picture is beyond dispute.
fn random_value(attribute: &str, random: &mut Rng) -> Value {
    match attribute {
        "visible" => json!(random.u8(..4) > 0),
        "opacity" => json!(random.choice([0.0, 0.4, 0.7, 1.0, 1.0])),
        "blend" => json!(random.choice(GENTLE_MODES)),
        "scale" => json!(random.choice([1.0, -1.0, 0.5, 0.25])),
        "rotation" => json!(random.choice([0, 90, 180, -90])),
        _ => json!([(); 2].map(|()| f64::from(random.u32(2..SIDE - 1)) / f64::from(SIDE))),
    }
}

struct Layer {
    source: usize,
    address: String,
    written: Value,
    live: Value,
}

impl Layer {
    fn random(source: usize, address: String, random: &mut Rng) -> Self {
        let mut written = json!({
            "visible": true, "opacity": 1.0, "blend": "normal", "scale": 1.0, "rotation": 0, "position": [0.5, 0.5]
        });
        for attribute in ATTRIBUTES {
            if random.u8(..3) == 0 && SOURCES[source] != DECK {
                written[attribute] = random_value(attribute, random);
            }
        }
        Self { source, address, live: written.clone(), written }
    }

    fn to_toml(&self, table: &str) -> String {
        let values = ATTRIBUTES.map(|attribute| format!("{attribute} = {}\n", self.written[attribute]));
        let name = self.address.rsplit('/').next().unwrap();
        format!("[[{table}]]\nname = '{name}'\n{}\n{}", SOURCES[self.source], values.concat())
    }

    /// Makes a change, and gives the command for it.
    fn change(&mut self, random: &mut Rng) -> String {
        let attribute = random.choice(ATTRIBUTES).unwrap();
        // A deck's picture has no mipmaps, so it is not shrunk below half.
        let is_too_small = |value: &Value| SOURCES[self.source] == DECK && *value == 0.25;
        let value = random_value(attribute, random);
        if random.u8(..3) == 0 || is_too_small(&value) {
            self.live[attribute] = self.written[attribute].clone();
            return format!("/reset \"{}/{attribute}\"", self.address);
        }
        self.live[attribute] = value;
        format!("{}/{attribute} {}", self.address, self.live[attribute])
    }
}

struct Reference {
    images: [RgbaImage; 2],
    background: DVec4,
    scene: Vec<Layer>,
    top: Vec<Layer>,
    seconds: f64,
}

impl Reference {
    fn source(&self, layer: &Layer, uv: DVec2) -> DVec4 {
        let texel = (uv * f64::from(SIDE)).as_uvec2();
        match layer.source {
            0 => w3c::from_bytes([0x3c, 0x8c, 0x50, 0xff].into()),
            1 => w3c::from_bytes([0xe6, 0x50, 0x1e, 0x80].into()),
            2 => DVec4::splat(uv.x).with_w(1.0),
            3 | 4 => w3c::from_bytes(self.images[layer.source - 3][(texel.x, texel.y)]),
            5 => DVec4::new(uv.x, uv.y, self.seconds.fract(), 0.75),
            _ => self.stack(&self.scene, self.background, texel.as_dvec2()),
        }
    }

    /// The mean of the texels that a pixel covers.
    fn layer(&self, layer: &Layer, pixel: DVec2) -> DVec4 {
        let number = |value: &Value| value.as_f64().unwrap();
        let Layer { live, .. } = layer;
        let position = DVec2::new(number(&live["position"][0]), number(&live["position"][1]));
        let unturn = DVec2::from_angle(-number(&live["rotation"]).to_radians());
        let across = (1.0 / number(&live["scale"]).abs()) as u32;
        let mut sum = DVec4::ZERO;
        for sample in 0..across * across {
            let within =
                (DVec2::new((sample % across).into(), (sample / across).into()) + 0.5) / f64::from(across);
            let uv =
                unturn.rotate((pixel + within) / f64::from(SIDE) - position) / number(&live["scale"]) + 0.5;
            if uv.min_element() > 0.0 && uv.max_element() < 1.0 && live["visible"] == true {
                let color = self.source(layer, uv);
                sum += color.with_w(1.0) * color.w;
            }
        }
        (sum / sum.w.max(1e-12)).with_w(sum.w / f64::from(across * across) * number(&live["opacity"]))
    }

    fn stack(&self, layers: &[Layer], ground: DVec4, pixel: DVec2) -> DVec4 {
        layers.iter().fold(ground, |below, layer| {
            w3c::composite(layer.live["blend"].as_str().unwrap(), below, self.layer(layer, pixel))
        })
    }
}

fn check_stack(seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let mut layers = |owner: &str, count: std::ops::Range<usize>| -> Vec<Layer> {
        let layer =
            |index| Layer::random(random.usize(..SOURCES.len() - 1), format!("{owner}/l{index}"), random);
        (0..seed as usize % count.len() + count.start).map(layer).collect()
    };
    let (scene, mut top) = (layers("/active", 2..9), layers("/show", 0..3));
    top.insert(random.usize(..=top.len()), Layer::random(SOURCES.len() - 1, "/show/deck".into(), random));
    let background = DVec4::new(0.2, 0.3, 0.6, random.choice([0.0, 0.5, 1.0]).unwrap());
    let images = [255, 0].map(|least_alpha| noise(SIDE, SIDE, seed, least_alpha));

    let mut show = format!("size = [{SIDE}, {SIDE}]\nfps = 8\n[[scene]]\nbackground = {background}\n");
    show.extend(scene.iter().map(|layer| layer.to_toml("scene.layer")));
    show.extend(top.iter().map(|layer| layer.to_toml("layer")));
    let folder = Folder::with_show(&show);
    folder
        .write_image("opaque.png", &images[0])
        .write_image("sheer.png", &images[1])
        .write("ramp.wgsl", RAMP);
    let mut rig = Rig::open(&folder);

    let mut reference = Reference { images, background, scene, top, seconds: 0.0 };
    let mut commands: Vec<String> = Vec::new();
    for frame in 0..60 {
        reference.seconds = f64::from(frame) / 8.0;
        let picture = rig.picture(&commands.iter().map(String::as_str).collect::<Vec<_>>());
        assert_pixels(&format!("seed {seed}, frame {frame}, {commands:?}"), &picture, 4, |x, y| {
            Some(w3c::on_black(reference.stack(&reference.top, DVec4::W, DVec2::new(x.into(), y.into()))))
        });
        let mut all: Vec<_> = reference.scene.iter_mut().chain(&mut reference.top).collect();
        commands.clear();
        for _ in 0..random.usize(..3) {
            let index = random.usize(..all.len());
            commands.push(all[index].change(random));
        }
    }
}

#[test]
fn fusing_culling_and_caching_never_change_the_picture() {
    (0..21).for_each(check_stack);
}
