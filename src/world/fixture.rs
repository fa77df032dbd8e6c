//! Turns a model file's cameras and lights into the attributes that a show's own have.

use glam::Vec3;

use super::GpuModel;
use super::body::Body;
use crate::attribute::Declared;
use crate::attribute::{AttributeType, Color, Spec, Value};
use crate::media::Fixture;
use crate::show::{Beam, Object, Projection, Role};

fn light_of(fixture: Fixture) -> Option<(Beam, Vec3)> {
    match fixture {
        Fixture::Directional(light) => Some((Beam::Directional, light)),
        Fixture::Point(light) => Some((Beam::Point, light)),
        Fixture::Spot { light, .. } => Some((Beam::Spot, light)),
        Fixture::Perspective { .. } | Fixture::Orthographic { .. } => None,
    }
}

/// How bright a light is at `distance`.
pub fn brightness(fixture: Fixture, distance: f32) -> f32 {
    light_of(fixture).map_or(0.0, |(beam, light)| {
        light.max_element() / if beam == Beam::Directional { 1.0 } else { distance * distance }
    })
}

/// Gives `body` the role of the model's node, if that has one.
pub fn fit(body: &mut Body, model: &GpuModel, node: usize) {
    let Some(fixture) = model.nodes[node].fixture else { return };
    let mut values: Vec<(&str, Value)> = vec![("aimed", false.into_value())];
    match fixture {
        Fixture::Perspective { fov } => values.push(("fov", fov.into_value())),
        Fixture::Orthographic { height } => {
            values.extend([
                ("projection", Projection::Orthographic.into_value()),
                ("height", height.into_value()),
            ]);
        }
        Fixture::Spot { cone: [inner, outer], .. } => values.extend([
            ("angle", (outer * 2.0).into_value()),
            ("softness", (1.0 - inner / outer.max(1e-3)).into_value()),
        ]),
        Fixture::Directional(_) | Fixture::Point(_) => {}
    }
    body.role = Role::Camera;
    if let Some((beam, light)) = light_of(fixture) {
        // Files disagree on units by a factor of thousands, so the brightest light sets the exposure.
        let reach = model.distances[node];
        let intensity = brightness(fixture, reach) / model.brightest.max(f32::MIN_POSITIVE);
        values.extend([("beam", beam.into_value()), ("reach", reach.into_value())]);
        values.push(("intensity", intensity.into_value()));
        let hue = light / light.max_element().max(f32::MIN_POSITIVE);
        (body.role, body.color) = (Role::Light, Color::from_linear(hue.extend(1.0)));
    }
    let value = |spec: &Spec| {
        let given = values.iter().find(|(name, _)| *name == spec.name);
        spec.clamp(given.map_or(&spec.default, |(_, value)| value).clone())
    };
    body.extras_mut().own = body.role.schema()[Object::COUNT..].iter().map(value).collect();
}
