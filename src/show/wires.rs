//! Reads what a file puts in place of a literal: `{ from = }` and `{ expr = }`.

use super::table::Table;
use crate::attribute::{Drive, Literal, Part, Spec, Value, Wires, WrittenWire};

const MOST_CONNECTIONS: usize = 1_000_000;
const LETTERS: [&str; 8] = ["x", "y", "z", "w", "r", "g", "b", "a"];

/// The wire that `table` describes, which drives `target`.
fn read_wire(mut table: Table<'_>, target: &str, part: Part) -> Option<WrittenWire> {
    let drive = match (table.has("from"), table.has("expr")) {
        (true, false) => table.text("from").map(|path| Drive::From(path.to_string())),
        (false, true) => table.text("expr").map(|text| Drive::Expression(text.to_string())),
        (true, true) => {
            table.report("expr", format!("`{target}` takes `from` or `expr`, not both"));
            None
        }
        (false, false) if table.has_unknown_keys() => None,
        (false, false) => {
            table.report("from", format!("`{target}` needs `from = \"name.attribute\"` or `expr = \"...\"`"));
            None
        }
    };
    let place = table.place(if table.contains("from") { "from" } else { "expr" });
    table.finish("connection");
    Some(WrittenWire { target: target.into(), part, drive: drive?, place, listed_at: None })
}

/// Reads an attribute that is written as a table, or as a list with tables in it, and gives the
/// value that it has where it is not connected.
pub fn read_wired(
    mut items: Vec<Result<Table<'_>, Literal>>,
    is_list: bool,
    spec: &Spec,
    wires: &mut Vec<WrittenWire>,
) -> Result<Value, String> {
    let has_letters = |table: &Table<'_>| LETTERS.iter().any(|letter| table.contains(letter));
    let mut parts = Vec::new();
    if is_list && !spec.kind.is_vector() {
        return Err(format!("{} has no components to connect", spec.kind.with_article()));
    } else if is_list {
        // A colour may leave out its alpha.
        let components = spec.kind.components();
        if items.len() != components && (spec.kind, items.len()) != (crate::attribute::Kind::Color, 3) {
            return Err(format!("expected {components} components, found {}", items.len()));
        }
        parts.extend((0..).map(|index| Part(Some(index))).zip(items));
    } else if let Some(Ok(mut table)) = items.pop() {
        if !(spec.kind.is_vector() && has_letters(&table)) {
            wires.extend(read_wire(table, &spec.name, Part::WHOLE));
            return Ok(spec.default.clone());
        }
        for (letter, part) in
            LETTERS.iter().filter_map(|letter| Some((*letter, Part::parse(letter, spec.kind)?)))
        {
            parts.extend(table.items(letter, 1).pop().map(|item| (part, item.map_err(|(plain, _)| plain))));
        }
        table.finish("component");
    }
    let mut value = spec.default.clone();
    for (part, item) in parts {
        match item {
            Ok(table) => wires.extend(read_wire(table, &spec.name, part)),
            Err(plain) => value = part.replace(value.numbers(), crate::attribute::Kind::Float.parse(&plain)?),
        }
    }
    spec.parse_written(&spec.kind.write(&value))
}

/// Reads the `[[connection]]` tables of `owner`, which reach what has no table of its own.
pub fn read_listed(owner: &mut Table<'_>) -> Wires {
    let read = |mut table: Table<'_>| {
        if !table.has("to") {
            table.report("to", "a connection needs `to = \"name.attribute\"`");
        }
        let (target, listed_at) = (table.text("to")?.trim().replace('.', "/"), Some(table.origin.clone()));
        Some(WrittenWire { listed_at, ..read_wire(table, &target, Part::WHOLE)? })
    };
    Wires {
        list: owner.tables("connection", MOST_CONNECTIONS).into_iter().filter_map(read).collect(),
        origin: None,
    }
}
