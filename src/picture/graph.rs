//! Per-pixel work as a graph, and its compiler to one WGSL shader.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::planes::Planes;
use crate::gpu::Watchdog;
use crate::media::Routine;
use crate::show::Blend;

const LIBRARY: [&str; 5] = [
    Watchdog::WGSL,
    include_str!("../../shaders/pass.wgsl"),
    include_str!("../../shaders/kernels.wgsl"),
    include_str!("../../shaders/blend.wgsl"),
    include_str!("../../shaders/clip.wgsl"),
];

/// A user's shader. Two with the same code are one kernel.
#[derive(Clone, Debug)]
pub struct UserKernel(pub Arc<Routine>);

impl PartialEq for UserKernel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.code == other.0.code
    }
}

impl Eq for UserKernel {}

impl Hash for UserKernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.code.hash(state);
    }
}

/// What one node computes. Everything that may change while a show plays is a uniform, not part of this.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    /// Where the graph is worked out: a pass's canvas coordinate in pixels, or a picture's uv.
    Point,
    Constant,
    /// Its input.
    Same,
    /// A uv to pixels.
    Scale,
    /// A canvas coordinate to a layer's own.
    Locate,
    /// That, to a spot within the layer's edges.
    Bound,
    /// A warped uv, to a spot within the picture's.
    Within,
    /// A spot's coordinate.
    Uv,
    /// Takes a spot and a colour, and gives as much of that as shows there.
    Fade,
    FadeStraight,
    /// Multiplies a colour by a uniform.
    Dim,
    Straighten,
    Premultiply,
    RoundDown,
    /// A straight colour to what a target of floats holds, and back.
    Pack,
    Unpack,
    Gradient,
    Image,
    Planes(Planes),
    Resample,
    Gauss,
    User(UserKernel),
    /// A graph from a uv to a colour, which `Graph::add` puts in its place.
    Picture(Arc<Graph>),
    /// Lays its second input on its first.
    Blend(Blend),
    /// The same, with the mode in a uniform.
    AnyBlend,
}

fn mix_function(blend: Blend) -> String {
    format!("mix_{}", blend.to_string().replace('-', "_"))
}

impl Kernel {
    /// What `Locate` and `Bound` read together.
    pub const PLACEMENT_UNIFORMS: usize = 4;

    /// How many `vec4f`s it reads.
    pub fn uniforms(&self) -> usize {
        match self {
            Self::Constant | Self::Dim | Self::Scale | Self::Within | Self::Resample | Self::AnyBlend => 1,
            Self::Locate | Self::Bound | Self::Gauss => 2,
            Self::Gradient => 3,
            Self::Planes(planes) => planes.uniforms(),
            Self::User(UserKernel(routine)) => routine.packs.len(),
            _ => 0,
        }
    }

    pub fn textures(&self) -> usize {
        match self {
            Self::Planes(planes) => planes.textures(),
            Self::User(UserKernel(routine)) => routine.textures(),
            _ => usize::from(matches!(self, Self::Image | Self::Resample | Self::Gauss)),
        }
    }

    /// The expression for a node, given all its arguments. `declarations` takes what it needs besides.
    fn call(&self, node: usize, arguments: &[String], tuning: Tuning, declarations: &mut String) -> String {
        let all = arguments.join(", ");
        match self {
            Self::Point => "canvas".into(),
            Self::Constant | Self::Same => all,
            Self::Scale => format!("{} * {}.xy", arguments[0], arguments[1]),
            Self::Locate => format!("locate({all})"),
            Self::Bound => format!("bound({all})"),
            Self::Within => format!("within({all})"),
            Self::Uv => format!("{all}.uv"),
            Self::Fade => format!("{}.amount * {}", arguments[0], arguments[1]),
            Self::FadeStraight => format!("vec4f(1.0, 1.0, 1.0, {}.amount) * {}", arguments[0], arguments[1]),
            Self::Dim => format!("{} * {}.x", arguments[0], arguments[1]),
            Self::Straighten => format!("straighten({all})"),
            Self::Premultiply => format!("premultiply({all})"),
            Self::RoundDown => format!("round_down({all})"),
            Self::Pack => format!("pack({all})"),
            Self::Unpack => format!("unpack({all})"),
            Self::Gradient => format!("gradient({all})"),
            Self::Image => format!("image({all})"),
            Self::Planes(planes) => {
                *declarations += &planes.to_wgsl(&format!("planes{node}"), tuning.is_whole);
                format!("planes{node}({all})")
            }
            Self::Resample => format!("resample({all})"),
            Self::Gauss => format!("gauss({all})"),
            Self::Picture(_) => unreachable!("its nodes are added in its place"),
            Self::Blend(Blend::Normal) => format!("over({all})"),
            Self::Blend(blend) => {
                format!(
                    "compose({all}, {}(straight({}), straight({})))",
                    mix_function(*blend),
                    arguments[0],
                    arguments[1]
                )
            }
            Self::AnyBlend => {
                let case = |blend: &Blend| {
                    format!("case {} {{ return {}(b, s); }}", *blend as u32, mix_function(*blend))
                };
                let cases: String = Blend::ALL.iter().map(case).collect();
                *declarations += &format!(
                    "fn mix{node}(b: vec3f, s: vec3f, mode: vec4f) -> vec3f {{ switch i32(mode.x) {{ {cases} default {{ return s; }} }} }}\n"
                );
                let [backdrop, layer, mode] = arguments else { unreachable!("two inputs and a uniform") };
                format!(
                    "compose({backdrop}, {layer}, mix{node}(straight({backdrop}), straight({layer}), {mode}))"
                )
            }
            Self::User(_) => {
                format!("user{node}_main(saturate({}), {})", arguments[0], arguments[1..].join(", "))
            }
        }
    }
}

/// How to spell a graph for one kind of device. The picture is the same.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// How many `vec4f`s to work out for each vertex and hand to the pixels.
    pub varyings: usize,
    pub reads_mipmaps: bool,
    /// For draws whose layers all fill the canvas pixel on pixel. They share a uv, and have no edges.
    pub is_whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeIndex(usize);

/// Nodes in the order in which they run and take their uniforms and textures. The last is the result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Graph {
    nodes: Vec<(Kernel, Vec<NodeIndex>)>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { nodes: vec![(Kernel::Point, Vec::new())] }
    }
}

impl Graph {
    pub const POINT: NodeIndex = NodeIndex(0);
    /// The pass itself reads the first uniform: its weight in `x`, and the uv of one pixel in `zw`.
    pub const OWN_UNIFORMS: usize = 1;

    pub fn add(&mut self, kernel: Kernel, inputs: &[NodeIndex]) -> NodeIndex {
        match kernel {
            Kernel::Picture(picture) => {
                let offset = self.nodes.len() - 1;
                let moved = |input: &NodeIndex| {
                    if *input == Self::POINT { inputs[0] } else { NodeIndex(input.0 + offset) }
                };
                self.nodes.extend(
                    picture.nodes[1..]
                        .iter()
                        .map(|(kernel, own)| (kernel.clone(), own.iter().map(moved).collect())),
                );
            }
            _ => self.nodes.push((kernel, inputs.to_vec())),
        }
        NodeIndex(self.nodes.len() - 1)
    }

    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        self.nodes.iter().filter_map(|(kernel, _)| {
            if let Kernel::User(UserKernel(routine)) = kernel { Some(&**routine) } else { None }
        })
    }

    pub fn calls_shaders(&self) -> bool {
        self.routines().next().is_some()
    }

    pub fn has_images(&self) -> bool {
        self.nodes.iter().any(|(kernel, _)| *kernel == Kernel::Image)
    }

    pub fn has_planes(&self) -> bool {
        self.nodes.iter().any(|(kernel, _)| matches!(kernel, Kernel::Planes(_)))
    }

    /// Whether the node places a layer on the canvas, and so is affine and can be interpolated.
    fn is_located(&self, NodeIndex(node): NodeIndex) -> bool {
        self.nodes[node].0 == Kernel::Locate && self.nodes[node].1 == [Self::POINT]
    }

    pub fn uniforms(&self) -> usize {
        Self::OWN_UNIFORMS + self.nodes.iter().map(|(kernel, _)| kernel.uniforms()).sum::<usize>()
    }

    pub fn textures(&self) -> usize {
        self.nodes.iter().map(|(kernel, _)| kernel.textures()).sum()
    }

    pub fn to_wgsl(&self, tuning: Tuning) -> String {
        let mut declarations = LIBRARY.concat();
        let (mut fields, mut per_vertex, mut per_pixel) = (String::new(), String::new(), String::new());
        let mut locations = 1..=tuning.varyings;
        let mut hoist = |expression: String, interpolation: &str| match locations.next() {
            Some(location) => {
                fields += &format!(
                    "@location({location}) @interpolate({interpolation}) hoisted{location}: vec4f,\n"
                );
                per_vertex += &format!("at.hoisted{location} = {expression};\n");
                format!("at.hoisted{location}")
            }
            None => expression,
        };
        let (mut uniforms, mut textures) = (Self::OWN_UNIFORMS.., 0..);
        let whole_uv = tuning.is_whole.then(|| hoist("canvas.xyxy * uniforms[0].zwzw".into(), "perspective"));
        for (node, (kernel, inputs)) in self.nodes.iter().enumerate() {
            let is_affine = self.is_located(NodeIndex(node));
            let name =
                |input: &NodeIndex| if is_affine { "canvas".into() } else { format!("node{}", input.0) };
            let mut arguments: Vec<String> = inputs.iter().map(name).collect();
            for uniform in uniforms.by_ref().take(kernel.uniforms()).map(|slot| format!("uniforms[{slot}]")) {
                arguments.push(if is_affine { uniform } else { hoist(uniform, "flat") });
            }
            if let Kernel::User(UserKernel(routine)) = kernel {
                // A copy for each node, so that no two share their private variables.
                declarations += &routine.instance(&format!("user{node}_"), textures.start);
            }
            for slot in
                textures.by_ref().take(kernel.textures()).filter(|_| !matches!(kernel, Kernel::User(_)))
            {
                let (texture, sampler) = (slot * 2, slot * 2 + 1);
                declarations +=
                    &format!("@group(1) @binding({texture}) var texture{slot}: texture_2d<f32>;\n");
                declarations += &format!("@group(1) @binding({sampler}) var sampler{slot}: sampler;\n");
                arguments.extend([format!("texture{slot}"), format!("sampler{slot}")]);
            }
            let call = kernel.call(node, &arguments, tuning, &mut declarations);
            let value = match &whole_uv {
                Some(uv) if is_affine => uv.clone(),
                Some(_) if *kernel == Kernel::Bound && self.is_located(inputs[0]) => {
                    format!("Spot({}.xy, {}.z)", arguments[0], arguments[1])
                }
                None if is_affine => hoist(call, "perspective"),
                _ => call,
            };
            per_pixel += &format!("let node{node} = {value};\n");
        }
        let (reads_mipmaps, uniforms, result) = (tuning.reads_mipmaps, self.uniforms(), self.nodes.len() - 1);
        format!(
            "{declarations}
            const READS_MIPMAPS = {reads_mipmaps};
            @group(0) @binding(0) var<uniform> uniforms: array<vec4f, {uniforms}>;
            struct Fragment {{ @builtin(position) position: vec4f, @location(0) canvas_and_weight: vec3f, {fields} }}
            fn prepare(canvas: vec2f) -> Fragment {{ var at: Fragment; {per_vertex} return at; }}
            fn picture(canvas: vec2f, at: Fragment) -> vec4f {{ {per_pixel} return node{result}; }}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A machine runs only one of the spellings, so the others are checked here.
    #[test]
    fn every_kernel_and_built_in_shader_is_valid_in_every_tuning() {
        let mut graph = Graph::default();
        let mut color = graph.add(Kernel::Constant, &[]);
        let pixel = graph.add(Kernel::Scale, &[Graph::POINT]);
        let located = [Graph::POINT, pixel].map(|point| graph.add(Kernel::Locate, &[point]));
        let spot = graph.add(Kernel::Bound, &located[..1]);
        let uv = graph.add(Kernel::Uv, &[spot]);
        graph.add(Kernel::Within, &[uv]);
        for source in [Kernel::Gradient, Kernel::Image, Kernel::Resample, Kernel::Gauss] {
            graph.add(source, &[uv]);
        }
        for of_type in crate::show::node_types() {
            if let Some(crate::show::Drawing::Shader(shader)) = of_type.drawing() {
                graph.add(
                    Kernel::User(UserKernel(shader.routine.clone())),
                    &[vec![uv], vec![color; shader.signature.colors.len()]].concat(),
                );
            }
        }
        for kernel in [
            Kernel::Straighten,
            Kernel::Premultiply,
            Kernel::RoundDown,
            Kernel::Pack,
            Kernel::Unpack,
            Kernel::Dim,
            Kernel::Same,
        ] {
            color = graph.add(kernel, &[color]);
        }
        for fade in [Kernel::Fade, Kernel::FadeStraight] {
            color = graph.add(fade, &[spot, color]);
        }
        for blend in Blend::ALL.iter().copied().map(Kernel::Blend).chain([Kernel::AnyBlend]) {
            color = graph.add(blend, &[color, color]);
        }
        for (varyings, reads_mipmaps, is_whole) in [(0, true, false), (14, true, false), (200, false, true)] {
            let module =
                naga::front::wgsl::parse_str(&graph.to_wgsl(Tuning { varyings, reads_mipmaps, is_whole }))
                    .unwrap();
            naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
        }
    }
}
