//! A material on the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{UVec2, Vec4};

use crate::attribute::NodeId;
use crate::gpu::{Gpu, Resources, Texture};
use crate::media::{AlphaMode, Image, Map, Material, MediaFile, Pixels, Shading, Wrap};
use crate::problem::Problem;

pub const MAPS: usize = 5;

/// What a pipeline must know of a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traits {
    pub shading: Shading,
    /// Never `Auto`.
    pub alpha: AlphaMode,
    pub is_double_sided: bool,
    pub maps: [bool; MAPS],
}

impl Traits {
    pub fn shows_backs(&self) -> bool {
        self.is_double_sided || self.shading == Shading::Wireframe
    }
}

impl Material {
    /// In the order of the shader's bindings.
    fn maps(&self) -> [Option<&Map>; MAPS] {
        [
            &self.color_map,
            &self.metallic_roughness_map,
            &self.normal_map,
            &self.occlusion_map,
            &self.emissive_map,
        ]
        .map(Option::as_ref)
    }

    /// For each map, how it wraps and whether it is blocky.
    pub(super) fn sampling(&self) -> [Option<([Wrap; 2], bool)>; MAPS] {
        self.maps().map(|map| map.map(|map| (map.wrap, map.is_blocky)))
    }

    /// The shader's `Material`.
    fn uniforms(&self) -> Vec<Vec4> {
        let rows = |map: Option<&Map>| {
            let ([x, y, shift], second) =
                map.map_or_default(|map| (map.transform.to_cols_array_2d(), map.uses_second_uv));
            [0, 1].map(|row| Vec4::new(x[row], y[row], shift[row], second.into()))
        };
        let surface = Vec4::new(self.metallic, self.roughness, self.cutoff, self.normal_scale);
        let own = [self.color.0, surface, self.emissive.extend(self.occlusion_strength)];
        own.into_iter().chain(self.maps().into_iter().flat_map(rows)).collect()
    }
}

/// What is bound where a material has no map.
struct Blank(Texture);

/// An image with its alpha ignored, which a premultiplied one cannot give back.
struct Flattened(Texture);

pub struct Paint {
    pub material: Material,
    pub traits: Traits,
    pub group: wgpu::BindGroup,
    uniforms: wgpu::Buffer,
    /// `None` for a map that is absent or could not be loaded.
    textures: [Option<Arc<Texture>>; MAPS],
    blank: Texture,
}

type Decoded = (Arc<[u8]>, Arc<Texture>);

/// Loads the maps of materials.
pub struct Textures<'a> {
    pub resources: &'a Resources,
    pub base: Option<&'a MediaFile>,
    /// By address, and by whether alpha is kept. Holding the bytes keeps their address from being used again.
    pub embedded: HashMap<(*const u8, bool), Decoded>,
    /// Why each map that is left out could not be loaded.
    pub missing: Vec<Problem>,
}

impl Textures<'_> {
    fn flattened(&self, file: &MediaFile) -> Result<Arc<Texture>, Problem> {
        let make = || Texture::upload(self.resources.gpu(), Image::load_opaque(file)?).map(Flattened);
        Ok(Arc::new(self.resources.get_or_make(file.identity(), make)?.0.clone()))
    }

    fn load(&mut self, pixels: &Pixels, keeps_alpha: bool, blank: &Texture) -> Result<Arc<Texture>, Problem> {
        let file = match pixels {
            Pixels::File(file) => file.clone(),
            Pixels::Named(name) => match self.resources.peek(name) {
                Some(texture) => return Ok(texture),
                None => MediaFile::beside(name, self.base)?,
            },
            Pixels::Node(_) => return Ok(Arc::new(blank.clone())),
            Pixels::Embedded(bytes) => {
                let key = (bytes.as_ptr(), keeps_alpha);
                if !self.embedded.contains_key(&key) {
                    let texture =
                        Texture::upload(self.resources.gpu(), Image::from_bytes(bytes, keeps_alpha)?)?;
                    self.embedded.insert(key, (bytes.clone(), Arc::new(texture)));
                }
                return Ok(self.embedded[&key].1.clone());
            }
        };
        let texture = self.resources.get_file::<Texture>(&file)?;
        Ok(if keeps_alpha || texture.is_opaque { texture } else { self.flattened(&file).unwrap_or(texture) })
    }

    pub fn paint(&mut self, mut material: Material) -> Paint {
        let gpu = self.resources.gpu();
        let white = || Texture::upload(gpu, Image::from_straight(UVec2::ONE, vec![u8::MAX; 4])).map(Blank);
        let blank = self.resources.get_or_make("", white).expect("any GPU has room for a pixel").0.clone();
        let maps = material.maps();
        let textures = std::array::from_fn(|index| {
            let keeps_alpha = index == 0 && material.alpha != AlphaMode::Opaque;
            self.load(&maps[index]?.pixels, keeps_alpha, &blank)
                .map_err(|problem| self.missing.push(problem))
                .ok()
        });
        material.forget_embedded_pixels();
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniforms = gpu.create_buffer_with(usage, &material.uniforms());
        Paint {
            traits: traits(&material, &textures),
            group: bind(self.resources, &material, &uniforms, &textures, &blank),
            material,
            uniforms,
            textures,
            blank,
        }
    }
}

impl Material {
    fn forget_embedded_pixels(&mut self) {
        let Self { color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, .. } = self;
        for map in
            [color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map].into_iter().flatten()
        {
            if let Pixels::Embedded(bytes) = &mut map.pixels {
                *bytes = Arc::default();
            }
        }
    }
}

fn traits(material: &Material, textures: &[Option<Arc<Texture>>; MAPS]) -> Traits {
    let is_live = matches!(material.color_map, Some(Map { pixels: Pixels::Node(_), .. }));
    let has_alpha =
        material.color.0.w < 1.0 || !is_live && textures[0].as_ref().is_some_and(|map| !map.is_opaque);
    let alpha = match material.alpha {
        AlphaMode::Auto if has_alpha => AlphaMode::Blend,
        AlphaMode::Auto => AlphaMode::Opaque,
        chosen => chosen,
    };
    let maps = textures.each_ref().map(Option::is_some);
    Traits { shading: material.shading, alpha, is_double_sided: material.is_double_sided, maps }
}

fn sampler(gpu: &Gpu, wrap: [Wrap; 2], is_blocky: bool) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if is_blocky { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if is_blocky || gpu.is_software() { 1 } else { 8 },
        ..Default::default()
    })
}

fn bind(
    resources: &Resources,
    material: &Material,
    uniforms: &wgpu::Buffer,
    textures: &[Option<Arc<Texture>>; MAPS],
    blank: &Texture,
) -> wgpu::BindGroup {
    let gpu = resources.gpu();
    // Shared, as a device allows only a few thousand samplers.
    let samplers = material.sampling().map(|sampling| {
        let (wrap, is_blocky) = sampling.unwrap_or(([Wrap::Repeat; 2], false));
        let shared =
            resources.get_or_make(format!("{wrap:?}{is_blocky}"), || Ok(sampler(gpu, wrap, is_blocky)));
        shared.expect("making a sampler gives no error")
    });
    let maps = textures.iter().zip(&samplers).flat_map(|(texture, sampler)| {
        let view = &texture.as_deref().unwrap_or(blank).view;
        [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
    });
    gpu.bind(&super::draw::paint_layout(gpu), [uniforms.as_entire_binding()].into_iter().chain(maps))
}

impl Paint {
    /// Takes on `material` if that needs no other images; if it does, gives it back.
    pub fn repaint(&mut self, material: Material, resources: &Resources) -> Option<Material> {
        let is_same = |(old, new): (Option<&Map>, Option<&Map>)| match (
            old.map(|map| &map.pixels),
            new.map(|map| &map.pixels),
        ) {
            (None, None) | (Some(Pixels::Node(_)), Some(Pixels::Node(_))) => true,
            (Some(Pixels::Named(old)), Some(Pixels::Named(new))) => old == new,
            (Some(Pixels::File(old)), Some(Pixels::File(new))) => old.path() == new.path(),
            _ => false,
        };
        let ignores_alpha =
            |material: &Material| material.color_map.is_some() && material.alpha == AlphaMode::Opaque;
        if !self.material.maps().into_iter().zip(material.maps()).all(is_same)
            || ignores_alpha(&self.material) != ignores_alpha(&material)
        {
            return Some(material);
        }
        if self.material.sampling() != material.sampling() {
            self.group = bind(resources, &material, &self.uniforms, &self.textures, &self.blank);
        }
        resources.gpu().queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&material.uniforms()));
        (self.traits, self.material) = (traits(&material, &self.textures), material);
        None
    }

    /// The nodes whose pictures it shows, each with the index of its map.
    pub fn pictures(&self) -> impl Iterator<Item = (usize, NodeId)> {
        self.material.maps().into_iter().enumerate().filter_map(|(index, map)| match map?.pixels {
            Pixels::Node(node) => Some((index, node)),
            _ => None,
        })
    }

    pub fn show_pictures(&mut self, resources: &Resources, picture_of: &dyn Fn(NodeId) -> Option<Texture>) {
        for (index, node) in self.pictures().collect::<Vec<_>>() {
            let picture = picture_of(node).unwrap_or_else(|| self.blank.clone());
            if self.textures[index].as_deref() != Some(&picture) {
                self.textures[index] = Some(Arc::new(picture));
                self.group = bind(resources, &self.material, &self.uniforms, &self.textures, &self.blank);
            }
        }
    }
}
