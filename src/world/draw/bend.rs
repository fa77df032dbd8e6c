//! Skins and morphs: what the vertex shader needs to bend a mesh, and the box that it then fills.

use glam::{Affine3A, Mat4, Vec3A, Vec4};

use crate::media::Bounds;
use crate::world::GpuMesh;
use crate::world::body::Body;
use crate::world::solver::Solver;

impl Body {
    fn weights(&self, mesh: &GpuMesh) -> impl Iterator<Item = f32> {
        (0..mesh.morphs).map(|target| self.params().get(target).map_or(0.0, |(_, value)| value.numbers().x))
    }

    /// For each joint, from the mesh's space to the world's.
    fn joints(&self, solver: &Solver) -> impl Iterator<Item = Affine3A> {
        self.skeleton().into_iter().flat_map(|skeleton| {
            let binds = &skeleton.model.skins[skeleton.skin].inverse_binds;
            skeleton
                .joints
                .iter()
                .zip(binds)
                .map(|(joint, bind)| solver.transforms[joint.slot as usize] * *bind)
        })
    }

    /// Adds the node's entry to the shader's `poses`.
    pub(super) fn push_pose(&self, mesh: &GpuMesh, solver: &Solver, poses: &mut Vec<Vec4>) {
        poses.push(Vec4::new(mesh.morphs as f32, self.skeleton().is_some().into(), 0.0, 0.0));
        poses.extend(self.weights(mesh).map(Vec4::splat));
        poses.extend(self.joints(solver).flat_map(|joint| [0, 1, 2].map(|row| Mat4::from(joint).row(row))));
    }

    /// The box, in the world, around its mesh as that is bent now.
    pub(super) fn bent_bounds(&self, mesh: &GpuMesh, transform: &Affine3A, solver: &Solver) -> Bounds {
        let shifts = self
            .weights(mesh)
            .zip(&mesh.morph_reach)
            .map(|(weight, reach)| Bounds::around([reach.min * weight, reach.max * weight]));
        let (down, up) =
            shifts.fold((Vec3A::ZERO, Vec3A::ZERO), |(down, up), shift| (down + shift.min, up + shift.max));
        let grown = |bounds: Bounds| Bounds { min: bounds.min + down, max: bounds.max + up };
        let moved = self.joints(solver).zip(&mesh.joint_bounds).filter(|(_, bounds)| !bounds.is_empty());
        let skinned = moved.map(|(joint, bounds)| grown(*bounds).moved(&joint)).reduce(Bounds::union);
        skinned.unwrap_or_else(|| grown(mesh.bounds).moved(transform))
    }
}
