//! Writes 3DS files. Everything here has Z up.

pub type Bytes = Vec<u8>;

pub const NO_PARENT: u16 = u16::MAX;
pub const POSITION: u16 = 0xB020;
pub const ROTATION: u16 = 0xB021;
pub const SCALE: u16 = 0xB022;

pub fn chunk(id: u16, parts: &[Bytes]) -> Bytes {
    let body = parts.concat();
    [&id.to_le_bytes()[..], &(body.len() as u32 + 6).to_le_bytes(), &body].concat()
}

pub fn floats(numbers: &[f32]) -> Bytes {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn shorts(numbers: &[u16]) -> Bytes {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// In Latin-1.
pub fn text(text: &str) -> Bytes {
    text.chars().map(|letter| letter as u8).chain([0]).collect()
}

pub fn percent(id: u16, percent: u16) -> Bytes {
    chunk(id, &[chunk(0x0030, &[shorts(&[percent])])])
}

pub fn file(editor: &[Bytes], keyframer: &[Bytes]) -> Bytes {
    chunk(0x4D4D, &[chunk(0x3D3D, editor), chunk(0xB000, keyframer)])
}

pub fn material(name: &str, parts: &[Bytes]) -> Bytes {
    chunk(0xAFFF, &[chunk(0xA000, &[text(name)]), parts.concat()])
}

pub fn object(name: &str, id: u16, parts: &[Bytes]) -> Bytes {
    chunk(0x4000, &[text(name), chunk(id, parts)])
}

pub fn points(points: &[[f32; 3]]) -> Bytes {
    chunk(0x4110, &[shorts(&[points.len() as u16]), floats(points.as_flattened())])
}

pub fn faces(faces: &[[u16; 3]], parts: &[Bytes]) -> Bytes {
    let corners = faces.iter().flat_map(|[a, b, c]| shorts(&[*a, *b, *c, 0])).collect();
    chunk(0x4120, &[shorts(&[faces.len() as u16]), corners, parts.concat()])
}

/// A triangle on the ground that faces up and reaches 1 in X and 2 in Y, from `x` along X.
pub fn wedge(name: &str, x: f32, parts: &[Bytes]) -> Bytes {
    let corners = points(&[[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, 2.0, 0.0]]);
    object(name, 0x4100, &[corners, faces(&[[0, 1, 2]], &[]), parts.concat()])
}

/// Each key is a frame, a mask of its spline's options, and those options followed by its value.
pub fn track(id: u16, keys: &[(u16, u16, &[f32])]) -> Bytes {
    let key = |(frame, options, numbers): &(u16, u16, &[f32])| {
        [shorts(&[*frame, 0, *options]), floats(numbers)].concat()
    };
    chunk(id, &[vec![0; 10], shorts(&[keys.len() as u16, 0]), keys.iter().flat_map(key).collect()])
}

pub fn still(id: u16, value: &[f32]) -> Bytes {
    track(id, &[(0, 0, value)])
}

pub fn node_of_kind(kind: u16, id: u16, object: &str, parent: u16, parts: &[Bytes]) -> Bytes {
    let header = chunk(0xB010, &[text(object), shorts(&[0, 0, parent])]);
    chunk(kind, &[chunk(0xB030, &[shorts(&[id])]), header, parts.concat()])
}

pub fn node(id: u16, object: &str, parent: u16, parts: &[Bytes]) -> Bytes {
    node_of_kind(0xB002, id, object, parent, parts)
}

pub fn instance(name: &str) -> Bytes {
    chunk(0xB011, &[text(name)])
}

/// With a lens of 40 mm.
pub fn camera(name: &str, position: [f32; 3], target: [f32; 3]) -> Bytes {
    object(name, 0x4700, &[floats(&position), floats(&target), floats(&[0.0, 40.0])])
}
