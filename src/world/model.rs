//! A model on the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::fixture;
use super::paint::{Paint, Textures};
use crate::gpu::{Gpu, Resource, Resources};
use crate::media::{Animation, Bounds, MediaFile, Mesh, Model, ModelNode, Part, Skin};
use crate::name::{self, Names};
use crate::problem::Problem;

pub struct GpuPart {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    /// With none, it wears its node's material.
    pub paint: Option<Arc<Paint>>,
    /// Its bones and morph targets, if it has any.
    pub bending: Option<wgpu::BindGroup>,
}

pub struct GpuMesh {
    pub parts: Vec<GpuPart>,
    pub bounds: Bounds,
    /// How far its vertices are from the centre of `bounds`.
    pub radius: f32,
    /// Whether it encloses something, unbent, so that its backs are hidden from outside.
    pub is_solid: bool,
    pub morphs: usize,
    /// For each morph target, the box around its shifts.
    pub morph_reach: Vec<Bounds>,
    /// For each joint, the box around the vertices that it moves.
    pub joint_bounds: Vec<Bounds>,
}

/// A model as the cache holds it: triangles and textures on the GPU, nodes and clips beside them.
pub struct GpuModel {
    pub(super) nodes: Vec<ModelNode>,
    /// Each node's name, made fit for an address.
    pub(super) names: Names,
    pub(super) meshes: Vec<Arc<GpuMesh>>,
    pub(super) skins: Vec<Skin>,
    pub(super) animations: Vec<Animation>,
    /// For each node, how far it rests from the middle of the model.
    pub(super) distances: Vec<f32>,
    /// The most that one of its lights gives there.
    pub(super) brightest: f32,
}

/// What `bend` in the vertex shader reads.
fn bending(gpu: &Gpu, part: &Part) -> wgpu::BindGroup {
    let counts = [part.mesh.vertices.len(), part.morphs.len(), part.bones.len(), 0];
    let header = Vec4::from(counts.map(|count| f32::from_bits(count as u32)));
    let bones = part.bones.iter().flat_map(|bones| [Vec4::from(bones.joints.map(f32::from)), bones.weights]);
    let shifts =
        part.morphs.iter().flatten().flat_map(|shift| [shift.position, shift.normal].map(|v| v.extend(0.0)));
    let numbers: Vec<Vec4> = [header].into_iter().chain(bones).chain(shifts).collect();
    let buffer = gpu.create_buffer_with(wgpu::BufferUsages::STORAGE, &numbers);
    gpu.bind(&super::draw::bending_layout(gpu), [buffer.as_entire_binding()])
}

impl GpuMesh {
    fn upload(gpu: &Gpu, parts: Vec<Part>, paints: &[Arc<Paint>]) -> Result<Self, Problem> {
        let positions = || parts.iter().flat_map(|part| &part.mesh.vertices).map(|vertex| vertex.position);
        let bounds = Bounds::around(positions());
        let radius = positions().map(|at| at.distance(bounds.centre().into())).fold(0.0, f32::max);
        let (mut morph_reach, mut joint_bounds) = (Vec::new(), Vec::new());
        for part in &parts {
            morph_reach.resize(morph_reach.len().max(part.morphs.len()), Bounds::around([Vec3::ZERO]));
            for (reach, shifts) in morph_reach.iter_mut().zip(&part.morphs) {
                *reach = reach.union(Bounds::around(shifts.iter().map(|shift| shift.position)));
            }
            for (bones, vertex) in part.bones.iter().zip(&part.mesh.vertices) {
                for (joint, _) in bones.joints.iter().zip(bones.weights.to_array()).filter(|(_, w)| *w > 0.0)
                {
                    let joint = usize::from(*joint);
                    joint_bounds.resize(joint_bounds.len().max(joint + 1), Bounds::EMPTY);
                    joint_bounds[joint] = joint_bounds[joint].union(Bounds::around([vertex.position]));
                }
            }
        }
        let is_solid = morph_reach.is_empty() && joint_bounds.is_empty() && crate::media::is_solid(&parts);
        let upload = |part: Part| {
            let uploaded = gpu.attempt(|| GpuPart {
                vertices: gpu.create_buffer_with(wgpu::BufferUsages::VERTEX, &part.mesh.vertices),
                indices: gpu.create_buffer_with(wgpu::BufferUsages::INDEX, &part.mesh.indices),
                index_count: part.mesh.indices.len() as u32,
                paint: part.material.map(|material| paints[material].clone()),
                bending: (!part.bones.is_empty() || !part.morphs.is_empty()).then(|| bending(gpu, &part)),
            });
            if part.mesh.vertices.len() > 1 << 14 {
                gpu.flush_uploads();
            }
            uploaded
        };
        let parts = parts.into_iter().map(upload).collect::<Result<_, _>>()?;
        Ok(Self { parts, bounds, radius, is_solid, morphs: morph_reach.len(), morph_reach, joint_bounds })
    }
}

impl Resource for GpuModel {
    fn load(file: &MediaFile, resources: &Resources) -> Result<Self, Problem> {
        Self::from_checked(Model::load(file)?, resources).map_err(|problem| problem.seen_from(&file.place()))
    }
}

impl GpuModel {
    /// Uploads a `Model`, or a lone `Mesh`. Put the result in the cache with `Resources::set`.
    pub fn upload(model: impl Into<Model>, resources: &Resources) -> Result<Self, Problem> {
        let model = model.into();
        model.check().map_err(Problem::new)?;
        Self::from_checked(model, resources)
    }

    fn from_checked(model: Model, resources: &Resources) -> Result<Self, Problem> {
        let (gpu, bounds) = (resources.gpu(), model.bounds());
        let Model { nodes, meshes, materials, skins, animations, warnings } = model;
        warnings.into_iter().for_each(|warning| resources.warn(warning));
        let mut textures = Textures { resources, base: None, embedded: HashMap::new(), missing: Vec::new() };
        let paints: Vec<_> =
            materials.into_iter().map(|material| Arc::new(textures.paint(material))).collect();
        textures.missing.into_iter().for_each(|warning| resources.warn(warning));
        let meshes = meshes.into_iter().map(|parts| GpuMesh::upload(gpu, parts, &paints).map(Arc::new));
        let meshes = meshes.collect::<Result<_, _>>()?;
        gpu.flush_uploads();

        let (mut names, mut at_rest) = (Names::default(), Vec::<Affine3A>::new());
        for node in &nodes {
            names.add_derived(Some(node.name.trim()).filter(|name| !name.is_empty()).unwrap_or("node"));
            let own = Affine3A::from_scale_rotation_translation(node.scale, node.rotation, node.position);
            at_rest.push(node.parent.map_or(own, |parent| at_rest[parent] * own));
        }
        let least = (bounds.size().length() / 4.0).max(1e-6);
        let distances: Vec<f32> =
            at_rest.iter().map(|at| at.translation.distance(bounds.centre()).max(least)).collect();
        let lights = nodes
            .iter()
            .zip(&distances)
            .filter_map(|(node, far)| Some(fixture::brightness(node.fixture?, *far)));
        Ok(Self { brightest: lights.fold(0.0, f32::max), nodes, names, meshes, skins, animations, distances })
    }

    /// A model that was set in the cache, a shape, or a file beside `base`.
    pub(super) fn named(
        name: &str,
        base: Option<&MediaFile>,
        resources: &Resources,
    ) -> Result<Arc<Self>, Problem> {
        let shape = name::fold(name);
        if crate::media::SHAPES.contains(&shape.as_ref()) {
            return resources.get_or_make(shape.as_ref(), || {
                Self::upload(Mesh::shape(&shape).expect("it is one of the shapes"), resources)
            });
        }
        resources.get_beside(name, base).map_err(|problem| match name.contains('.') {
            true => problem,
            false => Problem::new(name::unknown("shape", name, crate::media::SHAPES)),
        })
    }

    /// The mesh of a model that is nothing else, which so needs no nodes of its own.
    pub(super) fn lone_mesh(&self) -> Option<Arc<GpuMesh>> {
        let [node] = self.nodes.as_slice() else { return None };
        let is_plain = (node.position, node.rotation, node.scale) == (Vec3::ZERO, Quat::IDENTITY, Vec3::ONE)
            && (node.skin, node.fixture) == (None, None)
            && node.weights.is_empty()
            && self.animations.is_empty();
        node.mesh.filter(|_| is_plain).map(|mesh| self.meshes[mesh].clone())
    }

    /// How many nodes it adds under one that wears it.
    pub(super) fn inner_nodes(&self) -> usize {
        if self.lone_mesh().is_some() { 0 } else { self.nodes.len() }
    }
}
