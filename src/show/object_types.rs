//! The attributes of 3D worlds and of each type of node in them.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};

use crate::attribute::AttributeType;
use crate::attribute::{Color, Declared, MaterialName, Scale3, Schema, Value, attributes, choices};
use crate::name;
use crate::registry::{self, Shelf};

choices! {
    /// How a camera flattens the world.
    pub enum Projection {
        /// Far things look smaller.
        Perspective = "perspective",
        /// They do not.
        Orthographic = "orthographic",
    }
}

choices! {
    pub enum Beam {
        Directional = "directional",
        Point = "point",
        Spot = "spot",
    }
}

attributes! {
    /// How a world is seen and lit as a whole.
    pub struct WorldView {
        /// Smooths edges with four samples a pixel.
        antialias: bool = true;
        /// Off, every material shows its own colours.
        lit: bool = true;
        /// Lets lights cast shadows.
        shadows: bool = true;
        /// Light from all around, brighter from above.
        ambient: Color = Color::rgb(0.36, 0.37, 0.4);
        /// The camera to look through. Left empty: the first visible one of your own, or else the automatic one.
        camera: Arc<str> = Arc::default();
        /// Of the automatic camera.
        projection: Projection = Projection::Perspective;
        /// Degrees that the automatic camera sees from top to bottom.
        fov: f32 = 35.0, 1.0..=170.0;
        /// Degrees that it stands to the right of the front, and above it.
        orbit: Vec2 = Vec2::ZERO;
        /// Degrees a second that it circles.
        orbit_spin: f32 = 0.0;
        /// Above 1 it comes closer.
        zoom: f32 = 1.0, 0.001..=1000.0;
    }
}

attributes! {
    /// What every 3D node has.
    pub struct Object {
        /// Within its parent.
        position: Vec3 = Vec3::ZERO;
        /// Degrees about X, then Y, then Z.
        rotation: Vec3 = Vec3::ZERO;
        /// Degrees a second, added to `rotation`.
        spin: Vec3 = Vec3::ZERO;
        /// Along each axis; a negative number mirrors.
        scale: Scale3 = Scale3(Vec3::ONE);
        /// The point, in its own space, that turning and scaling leave in place.
        pivot: Vec3 = Vec3::ZERO;
        /// Off, it is hidden with all below it.
        visible: bool = true;
        /// Fades it with all below it.
        opacity: f32 = 1.0, 0.0..=1.0;
        /// Multiplies its model's colours; for a light, the colour of the light.
        color: Color = Color::WHITE;
        /// A model file or a shape.
        model: Arc<str> = Arc::default();
        /// What the meshes that have no material of their own wear.
        material: MaterialName = MaterialName::default();
    }
}

attributes! {
    pub struct Playback {
        /// A clip's name or number, or `none`. Left empty: the first, and all that move other things.
        animation: Arc<str> = Arc::default();
        /// How fast clips play; they loop.
        animation_speed: f32 = 1.0;
        /// Seconds added to their time. With a speed of 0 it scrubs them.
        animation_time: f32 = 0.0;
    }
}

attributes! {
    /// What cameras and lights have.
    pub struct Aim {
        /// On, it points at `look_at`; off, down its own -Z. A file that gives `rotation` or `spin` turns it off.
        aimed: bool = true;
        /// A point in its parent's space.
        look_at: Vec3 = Vec3::ZERO;
    }
}

attributes! {
    pub struct Camera {
        /// With or without perspective.
        projection: Projection = Projection::Perspective;
        /// Degrees that it sees from top to bottom, with perspective.
        fov: f32 = 45.0, 0.1..=179.0;
        /// How much it sees from top to bottom, without.
        height: f32 = 2.0, 1e-6..=1e9;
        /// Shifts the picture by this share of its width and height, as a projector's lens does.
        shift: Vec2 = Vec2::ZERO, -10.0..=10.0;
        /// Nothing closer is drawn. With 0 it is chosen for you.
        near: f32 = 0.0, 0.0..=1e9;
    }
}

attributes! {
    pub struct Light {
        /// Parallel, in all directions, or in a cone.
        beam: Beam = Beam::Point;
        /// At 1, a white surface that faces it is white.
        intensity: f32 = 1.0, 0.0..=1e6;
        /// The distance at which a point or spot light has its intensity. It falls with the square.
        reach: f32 = 3.0, 1e-6..=1e9;
        /// Degrees across a spot light's cone.
        angle: f32 = 45.0, 0.1..=170.0;
        /// The share of the cone over which it fades out.
        softness: f32 = 0.3, 0.0..=1.0;
        /// Whether it casts any.
        shadows: bool = true;
    }
}

attributes! {
    /// What every repeater has.
    pub struct Copies {
        /// Each copy's rotation.
        copy_rotation: Vec3 = Vec3::ZERO;
        /// Each copy's spin.
        copy_spin: Vec3 = Vec3::ZERO;
        /// Each copy's scale.
        copy_scale: Scale3 = Scale3(Vec3::ONE);
        /// Degrees of rotation gained from the first copy to the last.
        twist: Vec3 = Vec3::ZERO;
        /// Up to this many degrees, either way, are added to each copy's rotation at random.
        vary_rotation: Scale3 = Scale3(Vec3::ZERO);
        /// The same for its spin.
        vary_spin: Scale3 = Scale3(Vec3::ZERO);
        /// Each copy is up to this share larger or smaller.
        vary_scale: f32 = 0.0, 0.0..=1.0;
        /// The colour of the first copy.
        first_color: Color = Color::WHITE;
        /// The colour of the last.
        last_color: Color = Color::WHITE;
        /// Decides what is random.
        seed: i32 = 0;
    }
}

attributes! {
    pub struct Grid {
        /// Copies along X, Y and Z.
        count: Scale3 = Scale3(Vec3::new(3.0, 1.0, 3.0)), 1.0..=1e6;
        /// From one to the next.
        spacing: Scale3 = Scale3(Vec3::splat(1.5));
    }
}

attributes! {
    pub struct Ring {
        /// Copies about the Y axis, each with its +Z outwards.
        count: i32 = 12, 0.0..=1e6;
        /// From the axis.
        radius: f32 = 3.0;
        /// How many times they go round.
        turns: f32 = 1.0;
        /// How far they climb on the way, as a helix.
        rise: f32 = 0.0;
    }
}

attributes! {
    pub struct Scatter {
        /// Copies, at random places.
        count: i32 = 100, 0.0..=1e6;
        /// Of the box that they are in.
        size: Scale3 = Scale3(Vec3::splat(10.0));
    }
}

/// Which attributes a node has after those of `Object`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Model,
    Camera,
    Light,
    Grid,
    Ring,
    Scatter,
}

impl Role {
    pub fn repeats(self) -> bool {
        matches!(self, Self::Grid | Self::Ring | Self::Scatter)
    }

    pub fn schema(self) -> &'static Schema {
        static SCHEMAS: LazyLock<[Schema; 6]> = LazyLock::new(|| {
            let join = |own: &[Schema]| {
                [Object::schema()].iter().chain(own).flat_map(|part| part.to_vec()).collect()
            };
            [
                join(&[Playback::schema()]),
                join(&[Aim::schema(), Camera::schema()]),
                join(&[Aim::schema(), Light::schema()]),
                join(&[Copies::schema(), Grid::schema()]),
                join(&[Copies::schema(), Ring::schema()]),
                join(&[Copies::schema(), Scatter::schema()]),
            ]
        });
        &SCHEMAS[self as usize]
    }
}

choices! {
    pub enum ObjectType {
        Model = "model",
        Group = "group",
        Camera = "camera",
        Light = "light",
        Directional = "directional",
        Point = "point",
        Spot = "spot",
        Grid = "grid",
        Ring = "ring",
        Scatter = "scatter",
    }
}

impl ObjectType {
    /// The error's suggestions include the types that have been registered.
    pub fn named(word: &str) -> Result<Self, String> {
        let index = Self::WORDS.iter().position(|known| *known == name::fold(word.trim()));
        index.map(|index| Self::ALL[index]).ok_or_else(|| {
            let known = Self::WORDS.iter().chain(crate::media::SHAPES).map(|word| (*word).to_owned());
            name::unknown("object type", word, known.chain(registry::names(Shelf::Object)))
        })
    }

    pub fn role(self) -> Role {
        match self {
            Self::Model | Self::Group => Role::Model,
            Self::Camera => Role::Camera,
            Self::Light | Self::Directional | Self::Point | Self::Spot => Role::Light,
            Self::Grid => Role::Grid,
            Self::Ring => Role::Ring,
            Self::Scatter => Role::Scatter,
        }
    }

    /// The attribute that the type's name settles, with its index among those of the role.
    pub fn preset(self) -> Option<(usize, Value)> {
        let beam = match self {
            Self::Directional => Beam::Directional,
            Self::Spot => Beam::Spot,
            _ => return None,
        };
        Some((Aim::COUNT, beam.into_value()))
    }

    pub fn own_defaults(self) -> Vec<Value> {
        let mut values: Vec<_> =
            self.role().schema()[Object::COUNT..].iter().map(|spec| spec.default.clone()).collect();
        self.preset().into_iter().for_each(|(index, value)| values[index] = value);
        values
    }
}
