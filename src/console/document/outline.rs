//! What a scene or the top level holds, as the views need it.

use std::collections::HashMap;

use super::edition::{Edition, Home};
use crate::attribute::{Literal, Origin, PARAMS, Schema, Spec};
use crate::name::fold;
use crate::show::draft::Sort;
use crate::show::{Content, Parent, WorldDocument};

/// A layer, effect, node or object, or the scene or show itself.
pub struct Thing {
    /// Within its scene; empty for the scene itself.
    pub path: String,
    pub address: String,
    pub origin: Origin,
    pub sort: Sort,
    /// Its type, or its file.
    pub kind: String,
    pub help: String,
    /// The place in the outline of the layer that it is on or in.
    pub owner: Option<usize>,
    /// The same of an object's parent, or a layer's group.
    pub parent: Option<usize>,
    schema: Schema,
    params: Schema,
}

/// An attribute of a thing.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub thing: &'a Thing,
    pub spec: &'a Spec,
    is_param: bool,
}

impl Thing {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Its place in its list.
    pub fn index(&self) -> usize {
        self.origin.last().map_or(0, |(_, index)| *index)
    }

    /// A shader's own come first, as they are what it is used for.
    pub fn fields(&self) -> impl Iterator<Item = Field<'_>> {
        let params = self.params.iter().map(|spec| Field { thing: self, spec, is_param: true });
        params.chain(self.schema.iter().map(|spec| Field { thing: self, spec, is_param: false }))
    }

    pub fn field(&self, name: &str) -> Option<Field<'_>> {
        self.fields().find(|field| !field.is_param && field.spec.name == name)
    }
}

impl Field<'_> {
    fn within(&self, owner: &str, joint: &str) -> String {
        let parts = [owner, if self.is_param { PARAMS } else { "" }, &self.spec.name];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(joint)
    }

    pub fn address(&self) -> String {
        self.within(&self.thing.address, "/")
    }

    /// As `from` spells it.
    pub fn path(&self) -> String {
        self.within(&self.thing.path.replace('/', "."), ".")
    }

    /// The table that holds it.
    pub fn origin(&self) -> Origin {
        self.thing.origin.iter().copied().chain(self.is_param.then_some((PARAMS, 0))).collect()
    }

    /// What the file says of it; null if nothing.
    pub fn written<'e>(&self, edition: &'e Edition) -> &'e Literal {
        let table = edition.table(&self.thing.origin);
        &(if self.is_param { &table[PARAMS] } else { table })[fold(&self.spec.name).as_ref()]
    }

    pub fn default(&self) -> Literal {
        self.spec.kind.write(&self.spec.default)
    }
}

/// The paths and expressions that drive an attribute which is written as `written`.
pub fn drives(written: &Literal) -> Vec<&str> {
    match written {
        Literal::Array(items) => items.iter().flat_map(drives).collect(),
        Literal::Object(keys) => match written["from"].as_str().or(written["expr"].as_str()) {
            Some(drive) => vec![drive],
            None => keys.values().flat_map(drives).collect(),
        },
        _ => Vec::new(),
    }
}

pub struct Outline {
    pub home: Home,
    /// The scene or show itself comes first.
    pub things: Vec<Thing>,
    by_path: HashMap<String, usize>,
}

fn kind_of(table: &Literal, otherwise: &str) -> String {
    let written = ["source", "model", "type"].iter().find_map(|key| table[key].as_str());
    written.and_then(|word| word.rsplit(['/', '\\']).next()).unwrap_or(otherwise).into()
}

impl Outline {
    pub fn of(edition: &Edition, home: Home) -> Self {
        let (stack, root) =
            (edition.stack(home), edition.scene_name(home).map(|name| format!("/scene/{name}")));
        let mut outline = Self { home, things: Vec::new(), by_path: HashMap::new() };
        for (_, node) in stack.scope.nodes() {
            let own = node.path.is_empty().then(|| Origin::from_iter(home.map(|scene| ("scene", scene))));
            let Some(origin) = own.or_else(|| stack.scope.origin(node.path).cloned()) else { continue };
            let (sort, otherwise) = match origin.last().map(|(list, _)| *list) {
                _ if node.path.is_empty() => (Sort::Own, if home.is_some() { "scene" } else { "show" }),
                Some("layer") => (Sort::Layer, "picture"),
                Some("effects") => (Sort::Effect, ""),
                Some("node") => (Sort::Node, ""),
                _ => continue,
            };
            let params = stack.scope.node_at(&format!("{}/{PARAMS}", node.path));
            outline.push(Thing {
                address: match (root.as_deref(), node.path) {
                    (root, "") => root.unwrap_or("/show").into(),
                    (root, path) => format!("{}/{path}", root.unwrap_or("/show")),
                },
                path: node.path.into(),
                kind: kind_of(edition.table(&origin), otherwise),
                help: node.of_type.map_or_default(|of_type| of_type.help.clone()),
                owner: node.path.split_once('/').and_then(|(layer, _)| outline.place_of(layer)),
                parent: None,
                schema: node.schema.into(),
                params: params.map_or(&[][..], |id| stack.scope.node(id).schema).into(),
                origin,
                sort,
            });
        }
        for layer in &stack.layers {
            let Some(place) = outline.place_of(&layer.name) else { continue };
            outline.things[place].parent =
                layer.parent.and_then(|group| outline.place_of(stack.scope.node(group).path));
            if let Content::World(world) = &layer.content {
                outline.add_objects(edition, place, world);
            }
        }
        outline
    }

    fn push(&mut self, thing: Thing) {
        self.by_path.insert(fold(&thing.path).into_owned(), self.things.len());
        self.things.push(thing);
    }

    fn add_objects(&mut self, edition: &Edition, owner: usize, world: &WorldDocument) {
        let first = self.things.len();
        for (index, object) in world.objects.iter().enumerate() {
            let layer = &self.things[owner];
            let origin = [layer.origin.as_slice(), &[("object", index)]].concat();
            self.push(Thing {
                path: format!("{}/{}", layer.path, object.name),
                address: format!("{}/{}", layer.address, object.name),
                sort: Sort::Object,
                kind: kind_of(edition.table(&origin), "group"),
                help: String::new(),
                owner: Some(owner),
                parent: match object.parent {
                    Parent::Root => None,
                    Parent::Object(parent) | Parent::Within(parent, _) => Some(first + parent),
                },
                schema: object.role.schema().clone(),
                params: object.rest.as_ref().map_or(&[][..], |rest| &rest.params).into(),
                origin,
            });
        }
    }

    pub fn place_of(&self, path: &str) -> Option<usize> {
        self.by_path.get(fold(path).as_ref()).copied()
    }

    pub fn find(&self, path: &str) -> Option<&Thing> {
        self.place_of(path).map(|place| &self.things[place])
    }

    /// The things of one sort on or in the layer at `owner`, with their places.
    pub fn within(
        &self,
        owner: Option<usize>,
        sort: Sort,
    ) -> impl DoubleEndedIterator<Item = (usize, &Thing)> {
        self.things.iter().enumerate().filter(move |(_, thing)| thing.sort == sort && thing.owner == owner)
    }
}
