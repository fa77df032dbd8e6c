//! Attributes: declared once, then parsed, validated, addressed and documented from that declaration.

mod branch;
mod declare;
mod light;
mod scope;
mod spec;
mod value;

pub(crate) use branch::{Branch, Leaf};
pub(crate) use declare::{Declared, attributes, choices};
pub use scope::Attribute;
pub(crate) use scope::{BranchId, Node, NodeId, Scope, Slot};
pub(crate) use spec::Schema;
pub use spec::Spec;
pub use value::{AttributeType, Color, Kind, Literal, Value};
pub(crate) use value::{MaterialName, Picture, Rectangle, Scale, Scale3, describe};

/// The node under which a shader's or a user's own values live.
pub(crate) const PARAMS: &str = "params";
