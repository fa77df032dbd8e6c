//! Writes glTF files.

use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const F32: u32 = 5126;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle, whose positions are accessor 0. It reaches 1 in X and 2 in Y.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "bufferViews": [],
            "accessors": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
        gltf
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.json[key] = value;
        self
    }

    pub fn with_primitives(self, primitives: Value) -> Self {
        self.with("meshes", json!([{ "primitives": primitives }]))
    }

    /// Gives the item's index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, component: u32, width: usize, count: usize, bytes: &[u8]) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }),
        )
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        self.accessor(F32, N, elements.len(), &crate::studio_writer::floats(elements.as_flattened()))
    }

    pub fn bytes<const N: usize>(&mut self, elements: &[[u8; N]]) -> usize {
        self.accessor(U8, N, elements.len(), elements.as_flattened())
    }

    /// As a `.gltf` whose buffer is at that URI.
    pub fn text(&self, uri: &str) -> String {
        self.clone()
            .with("buffers", json!([{ "byteLength": self.buffer.len(), "uri": uri }]))
            .json
            .to_string()
    }

    pub fn glb(&self) -> Vec<u8> {
        let text =
            self.clone().with("buffers", json!([{ "byteLength": self.buffer.len() }])).json.to_string();
        let text = [text.as_bytes(), &b"   "[..text.len().wrapping_neg() % 4]].concat();
        let number = |number: usize| (number as u32).to_le_bytes();
        let chunks =
            [&number(text.len())[..], b"JSON", &text, &number(self.buffer.len()), b"BIN\0", &self.buffer]
                .concat();
        [&b"glTF"[..], &number(2), &number(chunks.len() + 12), &chunks].concat()
    }

    pub fn load(&self) -> throwlight::Model {
        crate::load("a.glb", self.glb())
    }

    /// A skinned, morphed and animated triangle, with a sparse accessor, a texture, a camera and a light.
    pub fn with_everything() -> Self {
        let mut gltf = Self::triangle();
        let joints = gltf.bytes(&[[0, 1, 77, 0], [1, 0, 0, 0], [9; 4]]);
        let weights = gltf.bytes(&[[51, 153, 0, 0], [255, 0, 0, 0], [0; 4]]);
        let moved = throwlight::glam::Mat4::from_translation([0.0, -3.0, 0.0].into());
        let binds = gltf.floats(&[throwlight::glam::Mat4::IDENTITY.to_cols_array(), moved.to_cols_array()]);
        let (which, values) = (gltf.view(&[2]), gltf.view(&crate::studio_writer::floats(&[0.0, 0.0, 5.0])));
        let sparse = json!({ "count": 1, "indices": { "bufferView": which, "componentType": U8 }, "values": { "bufferView": values } });
        let shifts = gltf
            .push("accessors", json!({ "componentType": F32, "type": "VEC3", "count": 3, "sparse": sparse }));
        let (indices, image) = (gltf.bytes(&[[0], [1], [2]]), gltf.view(b"picture"));
        let (times, amounts) = (gltf.floats(&[[0.0], [2.0]]), gltf.floats(&[[0.0], [1.0], [1.0], [0.0]]));
        let primitive = json!({
            "attributes": { "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights },
            "targets": [{ "POSITION": shifts }, { "NORMAL": shifts }],
            "indices": indices,
            "material": 0,
        });
        let nodes = json!([
            { "name": "tip", "translation": [0, 3, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            { "name": "Arm: é \"1\"", "children": [0], "camera": 0 },
            { "name": "skin", "mesh": 0, "skin": 0 },
        ]);
        let channels = json!([{ "sampler": 0, "target": { "node": 2, "path": "weights" } }, { "sampler": 0, "target": { "path": "pointer" } }]);
        let light = json!({ "type": "spot", "color": [1, 0.5, 0], "intensity": 4, "spot": { "innerConeAngle": 0.1 } });
        gltf.with("meshes", json!([{ "primitives": [primitive], "weights": [0.25] }]))
            .with("nodes", nodes)
            .with("scenes", json!([{ "nodes": [1, 2] }]))
            .with("skins", json!([{ "joints": [1, 0], "inverseBindMatrices": binds }]))
            .with("animations", json!([{ "name": "wave", "channels": channels, "samplers": [{ "input": times, "output": amounts }] }]))
            .with("cameras", json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }]))
            .with("extensions", json!({ "KHR_lights_punctual": { "lights": [light] } }))
            .with("materials", json!([{ "emissiveTexture": { "index": 0 }, "occlusionTexture": { "index": 1 } }]))
            .with("textures", json!([{ "source": 0 }, { "extensions": { "EXT_texture_webp": { "source": 0 } } }]))
            .with("images", json!([{ "bufferView": image, "mimeType": "image/png" }]))
    }
}
