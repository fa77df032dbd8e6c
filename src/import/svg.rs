//! SVG outlines: each becomes a surface of one output.

use glam::{DVec2, Vec2};
use toml_edit::{ArrayOfTables, Table, Value};
use usvg::tiny_skia_path::{PathSegment, Point};

use super::xml::Fault;
use super::{Draft, brief, named, put};
use crate::mapping::cubic;
use crate::media::svg_limits;
use crate::name::Names;
use crate::show::venue::{Corners, point_list};

/// Elements that change the picture in ways that a surface cannot.
const LOST: [&str; 6] = ["text", "image", "clipPath", "mask", "filter", "foreignObject"];

/// Each path, with its own id or that of the nearest group that has one.
fn collect<'a>(group: &'a usvg::Group, id: &'a str, paths: &mut Vec<(&'a str, &'a usvg::Path)>) {
    for node in group.children() {
        let id = if node.id().is_empty() { id } else { brief(node.id()) };
        match node {
            usvg::Node::Group(inner) => collect(inner, id, paths),
            usvg::Node::Path(path) => paths.push((id, path)),
            _ => {}
        }
    }
}

/// Its closed outlines as straight pieces, in 0..1 of a picture of `size`.
fn rings(path: &usvg::Path, size: DVec2) -> Vec<Vec<Vec2>> {
    let place = |mut point: Point| {
        path.abs_transform().map_point(&mut point);
        DVec2::new(point.x.into(), point.y.into()) / size
    };
    let (mut rings, mut last) = (Vec::<Vec<Vec2>>::new(), DVec2::ZERO);
    for segment in path.data().segments() {
        let (curve, is_straight) = match segment {
            PathSegment::MoveTo(to) | PathSegment::LineTo(to) => ([place(to); 4], true),
            PathSegment::QuadTo(pull, to) => (
                [last, last.lerp(place(pull), 2.0 / 3.0), place(to).lerp(place(pull), 2.0 / 3.0), place(to)],
                false,
            ),
            PathSegment::CubicTo(first, second, to) => {
                ([last, place(first), place(second), place(to)], false)
            }
            PathSegment::Close => continue,
        };
        rings.extend(matches!(segment, PathSegment::MoveTo(_)).then(Vec::new));
        let steps = if is_straight {
            1
        } else {
            ((curve[0].distance(curve[1]) + curve[2].distance(curve[3])).sqrt() * 64.0).clamp(2.0, 64.0)
                as u32
        };
        let points = (1..=steps).map(|step| cubic(curve, f64::from(step) / f64::from(steps)).as_vec2());
        rings.last_mut().into_iter().for_each(|ring| ring.extend(points.clone()));
        last = curve[3];
    }
    for ring in &mut rings {
        ring.dedup();
        ring.truncate(ring.len() - usize::from(ring.first() == ring.last() && !ring.is_empty()));
    }
    rings.retain(|ring| ring.len() >= 3);
    rings
}

/// Four corners make a pin. Anything else is cut from the rectangle around it.
fn describe(path: &usvg::Path, rings: &[Vec<Vec2>], surface: &mut Table) -> Option<()> {
    if let [ring] = rings
        && ring.len() == 4
        && Corners(ring.clone()).are_sound()
    {
        let mut corners = ring.clone();
        if (ring[1] - ring[0]).perp_dot(ring[2] - ring[1]) < 0.0 {
            corners.reverse();
        }
        let first = (0..4).min_by(|a, b| corners[*a].element_sum().total_cmp(&corners[*b].element_sum()))?;
        corners.rotate_left(first);
        put(surface, "corners", point_list(&corners, 4));
        return Some(());
    }
    let (min, max) = (
        rings.iter().flatten().copied().reduce(Vec2::min)?,
        rings.iter().flatten().copied().reduce(Vec2::max)?,
    );
    let corners = Some(Corners(Corners::WHOLE.map(|corner| min + (max - min) * corner).into()))
        .filter(Corners::are_sound)?;
    let local = |ring: &Vec<Vec2>| {
        point_list(&ring.iter().map(|point| (*point - min) / (max - min)).collect::<Vec<_>>(), 6)
    };
    put(surface, "corners", point_list(&corners.0, 4));
    if path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::NonZero) {
        put(surface, "fill", "nonzero");
    }
    put(
        surface,
        "shape",
        if let [only] = rings { local(only) } else { rings.iter().map(local).collect::<Value>() },
    );
    Some(())
}

pub fn read(document: &usvg::roxmltree::Document<'_>, draft: &mut Draft) -> Result<(), Fault> {
    if let offset @ Some(_) = svg_limits::vast_curve(document) {
        return Err(Fault { message: svg_limits::VAST_CURVE.into(), offset });
    }
    let mut resolvers = usvg::Resolvers::default();
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    resolvers.image_href.resolve_data = Box::new(|_, _, _, _| None);
    let tree = usvg::Tree::from_xmltree(document, &usvg::Options::default(), &resolvers)
        .map_err(|error| error.to_string())?;
    let (size, mut paths) = (DVec2::new(tree.size().width().into(), tree.size().height().into()), Vec::new());
    collect(tree.root(), "shape", &mut paths);
    // Among filled shapes, a bare stroke is a frame or a guide. Where all are bare, they are the outlines.
    let has_fills = paths.iter().any(|(_, path)| path.fill().is_some());
    let holds = |outer: &usvg::Path, inner: &usvg::Path| {
        outer.abs_bounding_box().zip(inner.abs_bounding_box()).is_none_or(|(outer, inner)| {
            outer.left() <= inner.left()
                && outer.top() <= inner.top()
                && outer.right() >= inner.right()
                && outer.bottom() >= inner.bottom()
        })
    };
    let frame =
        paths.iter().map(|(_, path)| *path).reduce(|best, next| if holds(best, next) { best } else { next });
    let frame = frame
        .filter(|frame| !has_fills && paths.len() > 1 && paths.iter().all(|(_, path)| holds(frame, path)));
    let (mut surfaces, mut names) = (ArrayOfTables::new(), Names::default());
    for (id, path) in paths {
        let mut surface = named(&mut names, id);
        if !path.is_visible() || has_fills && path.fill().is_none() {
            draft.lost.push(format!("`{id}`, which is hidden or has no fill"));
        } else if frame.is_some_and(|frame| std::ptr::eq(frame, path)) {
            draft.lost.push(format!("`{id}`, which frames all the other outlines"));
        } else if describe(path, &rings(path, size), &mut surface).is_none() {
            draft.lost.push(format!("`{id}`, which encloses nothing or lies too far outside"));
        } else {
            surfaces.push(surface);
        }
    }
    let found =
        LOST.into_iter().filter(|name| document.descendants().any(|node| node.tag_name().name() == *name));
    draft.lost.extend(found.map(|name| format!("its <{name}> elements")));
    if surfaces.is_empty() {
        return Err("this SVG has no outline that encloses anything".into());
    }
    let mut output = draft.output("projector", size.round().as_uvec2());
    output["surface"] = surfaces.into();
    draft.outputs.push(output);
    Ok(())
}
