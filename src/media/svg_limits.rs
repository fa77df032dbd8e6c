//! What in an SVG takes memory by the size of a number, and not of the file.

use svgtypes::{Length, NumberListParser, PathParser, PathSegment};
use usvg::roxmltree::{Attribute, Document, Node};
use usvg::{Group, Paint};

/// An arc is split into more curves the larger it is: at this radius, some 150.
const MOST_RADIUS: f64 = 1e12;
pub const VAST_CURVE: &str = "this curve's radius can come to more than the limit of 1e12";

fn largest_number(list: &str) -> f64 {
    NumberListParser::from(list).map_while(Result::ok).map(f64::abs).fold(0.0, f64::max)
}

/// An arc that is too short for its ends grows, in its own proportions, until it reaches them.
fn largest_arc(path: &str) -> f64 {
    let proportion = |segment| match segment {
        PathSegment::EllipticalArc { rx, ry, .. } if rx != 0.0 && ry != 0.0 => {
            Some((rx / ry).abs().max((ry / rx).abs()))
        }
        _ => None,
    };
    let flattest = PathParser::from(path).map_while(Result::ok).filter_map(proportion).reduce(f64::max);
    let lists = path.split(|letter: char| letter.is_ascii_alphabetic() && !"eE".contains(letter));
    flattest.map_or(0.0, |flattest| flattest * lists.map(largest_number).fold(0.0, f64::max))
}

/// Where in the text the first curve is that must not be drawn.
pub fn vast_curve(document: &Document<'_>) -> Option<usize> {
    let reach = |node: Node<'_, '_>, attribute: Attribute<'_, '_>| {
        let length = || attribute.value().parse().map_or(0.0, |length: Length| length.number.abs());
        match attribute.name() {
            "d" => largest_arc(attribute.value()),
            "r" | "rx" | "ry" => length(),
            // A radius can be a share of these.
            "width" | "height" if node.tag_name().name() == "svg" => length(),
            "viewBox" => largest_number(attribute.value()),
            _ => 0.0,
        }
    };
    let is_vast = |node: &Node<'_, '_>| node.attributes().any(|one| reach(*node, one) > MOST_RADIUS);
    document.descendants().find(is_vast).map(|node| node.range().start)
}

fn area_scale(transform: usvg::Transform) -> f32 {
    let (x, y) = transform.get_scale();
    x * y
}

/// The area of the largest pattern's tile, which is drawn whole however little of it shows.
pub fn largest_tile(group: &Group) -> f32 {
    let of_node = |node: &usvg::Node| {
        let mut within = 0.0f32;
        node.subroots(|root| within = within.max(largest_tile(root)));
        let scale = area_scale(node.abs_transform());
        match node {
            usvg::Node::Group(inner) => largest_tile(inner).max(within * scale),
            usvg::Node::Path(path) => {
                let tile = |paint: &Paint| match paint {
                    Paint::Pattern(it) => {
                        (it.rect().width() * it.rect().height()).max(within) * area_scale(it.transform())
                    }
                    _ => 0.0,
                };
                let paints = [path.fill().map(|it| it.paint()), path.stroke().map(|it| it.paint())];
                paints.into_iter().flatten().map(tile).fold(0.0, f32::max) * scale
            }
            usvg::Node::Image(_) => within * scale,
            usvg::Node::Text(_) => within,
        }
    };
    group.children().iter().map(of_node).fold(0.0, f32::max)
}
