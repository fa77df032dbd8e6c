//! Resolume's Advanced Output: screens, and what lies on them.

use glam::{DVec2, UVec2};
use toml_edit::{Array, ArrayOfTables};
use usvg::roxmltree::{Document, Node};

use super::resolume_layers::{Setting, mask_list, points};
use super::xml::{Element, Fault};
use super::{Draft, brief, named, put};
use crate::name::Names;

/// Each is compared with all the others.
const MOST_SOFT_SLICES: usize = 4096;
/// A few curves become thousands of points, and a venue file has no room for more than this.
const MOST_MESH_POINTS: usize = 3_000_000;
/// Parameters that are carried over, or that change no picture.
const HANDLED: [&str; 7] = ["Name", "Enabled", "Hidden", "Point Mode", "Invert", "SoftEdgeEnable", "Power"];
/// The same for the elements within a screen or a layer.
const KNOWN: &str = "Params guides layers OutputDevice InputRect OutputRect Warper SliceMask InputContour OutputContour ShapeObject SoftEdgeGroup";

/// The value of one of the parameters in the node's own groups.
pub fn parameter<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let mut own = node.children().filter(|group| group.is("Params")).flat_map(|group| group.children());
    own.find(|one| one.attribute("name") == Some(name))?.attribute("value")
}

/// The curve that a group of soft-edge settings asks for.
pub fn power(group: Node<'_, '_>) -> Option<f64> {
    let power = parameter(group, "Power")?.parse::<f64>().ok()?;
    power.is_finite().then(|| power.clamp(1.0, 8.0))
}

pub fn is_enabled(node: &Node<'_, '_>) -> bool {
    parameter(*node, "Enabled") != Some("0")
}

fn title<'a>(node: Node<'a, '_>) -> &'a str {
    brief(parameter(node, "Name").or(node.attribute("name")).unwrap_or(node.tag_name().name()))
}

/// Parameters that are not at their default, and elements of unknown meaning.
fn unhandled(node: Node<'_, '_>) -> Vec<String> {
    let changed = |one: Node<'_, '_>| {
        let (name, value, default) =
            (one.attribute("name")?, one.attribute("value")?, one.attribute("default"));
        let as_number = |text: &str| text.parse::<f32>().ok();
        let is_default = default.is_some_and(|default| {
            default == value || as_number(default).is_some_and(|n| Some(n) == as_number(value))
        });
        (!is_default && !HANDLED.contains(&name)).then(|| format!("{name} = {value}"))
    };
    let parts = || node.children().filter(|part| part.is_element() && !part.is("layers"));
    let unknown = parts()
        .filter(|part| !KNOWN.split(' ').any(|known| part.is(known)))
        .map(|part| format!("<{}>", part.tag_name().name()));
    parts().flat_map(|part| part.descendants()).filter_map(changed).chain(unknown).collect()
}

fn size(node: Option<Node<'_, '_>>) -> Result<Option<DVec2>, Fault> {
    let Some(node) = node else { return Ok(None) };
    Ok(node
        .number("width")?
        .zip(node.number("height")?)
        .map(DVec2::from)
        .filter(|size| size.min_element() >= 1.0))
}

fn read_screen(screen: Node<'_, '_>, mut setting: Setting<'_>, draft: &mut Draft) -> Result<(), Fault> {
    let (name, device) =
        (title(screen), screen.child("OutputDevice").and_then(|device| device.first_element_child()));
    let layers: Vec<_> =
        screen.child("layers").iter().flat_map(Node::children).filter(Node::is_element).collect();
    let mut lost = unhandled(screen);
    let reach =
        layers.iter().map(|layer| points(layer.child("OutputRect"))).collect::<Result<Vec<_>, _>>()?;
    setting.screen = size(device)?.unwrap_or_else(|| {
        lost.push("its size, which the preset lacks; it is taken from the slices".into());
        reach.into_iter().flatten().reduce(DVec2::max).unwrap_or(setting.composition).ceil().max(DVec2::ONE)
    });
    if let Some(device) = device.filter(|device| !device.is("OutputDeviceVirtual")) {
        lost.push(format!("its device `{}`; set `display` to one from `throwlight devices`", title(device)));
    }
    let (mut surfaces, mut masks, mut names) = (ArrayOfTables::new(), Vec::new(), Names::default());
    let is_mask = |layer: &&Node<'_, '_>| layer.is("Mask");
    let shown = || layers.iter().filter(|layer| is_enabled(layer));
    if shown().skip_while(|layer| !is_mask(layer)).any(|layer| layer.is("Slice") || layer.is("Polygon")) {
        lost.push("the place of its masks among the slices; they now cover all".into());
    }
    for layer in layers {
        let (title, mut own) = (title(layer), unhandled(layer));
        let read = match layer.tag_name().name() {
            _ if !is_enabled(&layer) => Err("it is switched off".into()),
            "Slice" | "Polygon" => setting.surface(layer, named(&mut names, title), &mut own).map(|table| {
                let mesh = table.get("mesh").and_then(|mesh| mesh["points"].as_array());
                draft.mesh_points += mesh.map_or(0, Array::len);
                surfaces.push(table);
            }),
            "Mask" => setting.mask(layer, &|at| at).map(|mask| masks.push(mask)),
            other => Err(format!("it is a {other}").into()),
        };
        own.extend(read.err().map(|reason| format!("all of it, as {}", reason.message)));
        lost.extend(own.into_iter().map(|own| format!("`{title}`: {own}")));
        if draft.mesh_points > MOST_MESH_POINTS {
            return Err(format!("its warps have more than the limit of {MOST_MESH_POINTS} points").into());
        }
    }
    let mut output = draft.output(name, setting.screen.as_uvec2());
    match mask_list(masks) {
        Ok(masks) if masks.is_empty() => {}
        Ok(masks) => put(&mut output, "masks", masks),
        Err(reason) => lost.push(format!("its masks, as {}", reason.message)),
    }
    if surfaces.is_empty() {
        lost.push("its being empty; an output with no surface shows the whole canvas".into());
    }
    output["surface"] = surfaces.into();
    draft.outputs.push(output);
    draft.lost.extend(lost.into_iter().map(|lost| format!("screen `{name}`: {lost}")));
    Ok(())
}

pub fn read(document: &Document<'_>, draft: &mut Draft) -> Result<(), Fault> {
    let root = document.root_element();
    let Some(screens) = root.find("screens") else {
        return Err(match root.attribute("presetFile") {
            Some(preset) => format!("this file only points to the preset `{preset}`; import that one").into(),
            None => "this preset has no screens".into(),
        });
    };
    let composition = size(root.find("CurrentCompositionTextureSize"))?.unwrap_or_else(|| {
        draft.lost.push("the composition's size, which the preset lacks; 1920x1080 is assumed".into());
        UVec2::new(1920, 1080).as_dvec2()
    });
    draft.canvas = Some(composition.as_uvec2());
    let soft_edging = root.find("SoftEdging");
    let curve = soft_edging.and_then(power).unwrap_or(2.0);
    draft.lost.extend(soft_edging.into_iter().flat_map(unhandled).map(|lost| format!("soft edges: {lost}")));
    let soft = screens
        .descendants()
        .filter(|node| is_enabled(node) && parameter(*node, "SoftEdgeEnable") == Some("1"));
    let soft_inputs = soft.map(|slice| points(slice.child("InputRect"))).collect::<Result<Vec<_>, _>>()?;
    if soft_inputs.len() > MOST_SOFT_SLICES {
        return Err(format!("more slices have soft edges than the limit of {MOST_SOFT_SLICES}").into());
    }
    for screen in screens.children().filter(Node::is_element) {
        if screen.is("Screen") && is_enabled(&screen) {
            read_screen(
                screen,
                Setting { composition, screen: DVec2::ONE, curve, soft_inputs: &soft_inputs },
                draft,
            )?;
        } else {
            draft.lost.push(format!("`{}`, which is switched off or is not a video screen", title(screen)));
        }
    }
    if draft.outputs.is_empty() {
        Err("this preset has no screen that is switched on".into())
    } else {
        Ok(())
    }
}
