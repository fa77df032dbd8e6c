//! Reads nodes, from `[[node]]` tables and from `/add`.

use glam::Vec2;

use super::node_types::node_type;
use super::table::Table;
use super::wires;
use crate::attribute::{AttributeType, Literal, Node, Operand, Scope, Spec};
use crate::name::{self, Names};

const MOST_NODES: usize = 1_000_000;
/// What a node's table holds besides attributes.
pub const KEYS: [&str; 5] = ["name", "label", "type", "kind", "editor"];

/// Node tables whose written names have been entered, so that derived names keep clear of them.
pub struct NodeTables<'a>(Vec<(Option<String>, Table<'a>)>);

impl<'a> NodeTables<'a> {
    pub fn new(owner: &mut Table<'a>, names: &mut Names) -> Self {
        Self(
            owner
                .tables("node", MOST_NODES)
                .into_iter()
                .map(|mut table| (table.name(names), table))
                .collect(),
        )
    }

    /// Adds the nodes to `scope`, and the connections that `owner` lists apart.
    pub fn read(self, owner: &mut Table<'_>, names: &mut Names, scope: &mut Scope) {
        for (name, mut table) in self.0.into_iter().take_while(|_| !owner.is_hopeless()) {
            table.text("label");
            if !table.has("type") {
                table.report("type", "a node needs a `type`, like \"lfo\"");
            }
            let written = table.text("type");
            let of_type =
                written.and_then(|word| node_type(&word).map_err(|why| table.report("type", why)).ok());
            let Some(of_type) = of_type else {
                // What reads it is not at fault.
                name.into_iter().for_each(|name| scope.await_layer(&name, false));
                continue;
            };
            let operand = of_type.takes_operand().then(|| table.get("kind")).flatten().unwrap_or_default();
            let mut node = table.node(of_type.schema(operand));
            table.get::<Vec2>("editor");
            node.place = Some(table.place("address"));
            table.finish(&format!("{} node", of_type.name));
            let name = name.unwrap_or_else(|| names.add_derived(&of_type.name));
            node.of_type = Some(of_type);
            scope.add(&name, node);
        }
        scope.add_wires("", wires::read_listed(owner));
    }
}

fn parse<T: AttributeType>(literal: &Literal) -> Result<T, String> {
    T::KIND.parse(literal).map(|value| T::from_value(&value))
}

/// The node that a table with this `type` and these other keys would be.
pub fn node_from_keys(of_type: &str, keys: &[(String, Literal)]) -> Result<Node, String> {
    let of_type = node_type(of_type)?;
    let is_kind = |key: &str| of_type.takes_operand() && key.eq_ignore_ascii_case("kind");
    let operand = keys.iter().find(|(key, _)| is_kind(key)).map(|(_, word)| parse::<Operand>(word));
    let schema = of_type.schema(operand.transpose()?.unwrap_or_default());
    let mut values: Vec<_> = schema.iter().map(|spec| spec.default.clone()).collect();
    let mut seen = Names::default();
    for (key, literal) in keys {
        seen.add(key).ok_or_else(|| format!("`{key}` is set twice"))?;
        let read = match (name::fold(key).as_ref(), Spec::find(&schema, key)) {
            (_, Some(index)) => schema[index].parse_written(literal).map(|value| values[index] = value),
            ("editor", _) => parse::<Vec2>(literal).map(drop),
            ("label", _) => parse::<std::sync::Arc<str>>(literal).map(drop),
            _ if is_kind(key) => Ok(()),
            _ => return Err(name::unknown("attribute", key, schema.iter().map(|spec| &spec.name))),
        };
        read.map_err(|message| format!("`{key}`: {message}"))?;
    }
    let mut node = Node::new(schema, values);
    node.of_type = Some(of_type);
    Ok(node)
}
