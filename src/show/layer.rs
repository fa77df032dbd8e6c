//! Reads layers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::nodes::NodeTables;
use super::table::Table;
use super::{LayerType, MOST_PROBLEMS, StackDocument, WorldDocument, object};
use crate::attribute::{Node, NodeId, PARAMS};
use crate::media::{MediaFile, MediaKind, Shader, Text};
use crate::name::Names;
use crate::problem::{Place, Problem};

const MOST_LAYERS: usize = 4096;
pub const MOST_DECKS: usize = 16;

/// What a layer shows.
#[derive(Clone, Debug)]
pub enum Content {
    Solid,
    Gradient,
    Image(MediaFile),
    Shader { shader: Arc<Shader>, params: NodeId },
    Model(MediaFile),
    World(Arc<WorldDocument>),
    Deck { setlist: Option<String> },
}

#[derive(Clone, Debug)]
pub struct LayerDocument {
    pub name: String,
    pub node: NodeId,
    /// The line that names its file.
    pub place: Option<Place>,
    pub content: Content,
}

impl StackDocument {
    fn is_deck(layer: &&LayerDocument) -> bool {
        matches!(layer.content, Content::Deck { .. })
    }

    /// One layer that shows a built-in shader.
    pub fn of_shader(name: &str, code: &str) -> Result<Self, Problem> {
        let shader = Arc::new(Shader::compile(&Text::new(Place::file(name), code.into()))?);
        let mut stack = Self::new(Node::with_defaults([].into()));
        let node = stack.scope.add(name, Node::with_defaults(LayerType::Shader.schema()));
        let params = stack.scope.add(PARAMS, Node::with_defaults(shader.params.clone()));
        stack.layers.push(LayerDocument {
            name: name.into(),
            node,
            place: None,
            content: Content::Shader { shader, params },
        });
        Ok(stack)
    }

    /// With no deck declared, one lies at the bottom.
    pub(super) fn add_default_deck(&mut self) {
        if !self.layers.iter().any(|layer| Self::is_deck(&layer)) {
            let name = self.scope.free_path("main");
            let node = self.scope.add(&name, Node::with_defaults(LayerType::Deck.schema()));
            self.layers.insert(
                0,
                LayerDocument { name, node, place: None, content: Content::Deck { setlist: None } },
            );
        }
    }
}

pub struct LayerReader<'a> {
    show_file: &'a MediaFile,
    shaders: HashMap<PathBuf, Result<Arc<Shader>, Problem>>,
    pub left_out: Vec<Problem>,
}

/// A layer's type, going by its `source` and its `type`.
fn layer_type(table: &mut Table<'_>, source: Option<&str>) -> Option<LayerType> {
    let written = table.get::<LayerType>("type");
    let Some(source) = source else {
        match written {
            Some(LayerType::Image | LayerType::Shader | LayerType::Model) if !table.has("source") => {
                table.report("type", "this layer needs a `source` file");
            }
            None if !table.has("type") && !table.has("source") => {
                table.report("type", "a layer needs a `source` file or a `type`");
            }
            _ => {}
        }
        return written;
    };
    let of_file = MediaKind::of(Path::new(source.trim())).map(LayerType::from);
    let of_file = of_file.map_err(|message| table.report("source", message)).ok()?;
    if let Some(written) = written.filter(|written| *written != of_file) {
        table.report("type", format!("the source makes this layer's type `{of_file}`, not `{written}`"));
    }
    Some(of_file)
}

impl<'a> LayerReader<'a> {
    pub fn new(show_file: &'a MediaFile) -> Self {
        Self { show_file, shaders: HashMap::new(), left_out: Vec::new() }
    }

    /// Reads the `[[layer]]` tables of `owner`. Decks are allowed where `setlists` is given.
    pub fn read_layers(
        &mut self,
        owner: &mut Table<'_>,
        stack: &mut StackDocument,
        setlists: Option<&Names>,
    ) {
        let mut names = Names::default();
        let mut tables = owner.tables("layer", MOST_LAYERS);
        let written: Vec<_> = tables.iter_mut().map(|table| table.name(&mut names)).collect();
        let nodes = NodeTables::new(owner, &mut names);
        for (mut table, name) in tables.into_iter().zip(written) {
            table.text("label");
            table.get::<glam::Vec2>("editor");
            let source = table.text("source");
            let Some(of_type) = layer_type(&mut table, source.as_deref()) else {
                // The keys that any type has are still checked; a misspelt `source` is found here.
                table.node(LayerType::any_schema());
                table.has(PARAMS);
                table.has("setlist");
                table.has("object");
                table.finish("layer");
                continue;
            };
            let name = name.unwrap_or_else(|| {
                let path = source.as_deref().map(|source| PathBuf::from(source.trim().replace('\\', "/")));
                let stem = path.as_deref().and_then(Path::file_stem).map(|stem| stem.to_string_lossy());
                names.add_derived(&stem.unwrap_or_else(|| of_type.to_string().into()))
            });
            let node = stack.scope.add(&name, table.node(of_type.schema()));
            let place = table.place("source");
            let content = match (of_type, source) {
                (LayerType::Solid, _) => Some(Content::Solid),
                (LayerType::Gradient, _) => Some(Content::Gradient),
                (LayerType::World, _) => Some(Content::World(Arc::new(object::read_world(
                    &mut table,
                    &name,
                    &mut stack.scope,
                    self.show_file,
                )))),
                (LayerType::Deck, _) => Some(read_deck(&mut table, stack, setlists)),
                (_, None) => None,
                (_, Some(source)) => {
                    let params = (of_type == LayerType::Shader).then(|| table.table(PARAMS)).flatten();
                    let content = self
                        .locate(&source)
                        .and_then(|file| self.content(stack, &name, file, of_type, params));
                    content.map_err(|problem| self.left_out.push(problem.seen_from(&place))).ok()
                }
            };
            let has_objects = matches!(of_type, LayerType::Model | LayerType::World);
            if content.is_none() || has_objects {
                stack.scope.await_layer(&name, has_objects);
            }
            stack.layers.extend(content.map(|content| LayerDocument {
                name,
                node,
                place: Some(place),
                content,
            }));
            table.finish(&format!("{of_type} layer"));
        }
        nodes.read(owner, &mut names, &mut stack.scope);
    }

    fn locate(&self, source: &str) -> Result<MediaFile, Problem> {
        // Searching a folder for each of thousands of missing files would take quadratic time.
        if self.left_out.len() >= MOST_PROBLEMS && !self.show_file.path().with_file_name(source).exists() {
            return Err(Problem::new(format!("cannot find `{source}`")));
        }
        self.show_file.sibling(source).map_err(Problem::new)
    }

    /// Adds a layer that shows `file` with every attribute at its default.
    pub fn add_file(&mut self, stack: &mut StackDocument, name: &str, file: MediaFile, kind: MediaKind) {
        let node = stack.scope.add(name, Node::with_defaults(LayerType::from(kind).schema()));
        match self.content(stack, name, file, kind.into(), None) {
            Ok(content) => stack.layers.push(LayerDocument { name: name.into(), node, place: None, content }),
            Err(problem) => self.left_out.push(problem),
        }
    }

    fn content(
        &mut self,
        stack: &mut StackDocument,
        name: &str,
        file: MediaFile,
        of_type: LayerType,
        params: Option<Table<'_>>,
    ) -> Result<Content, Problem> {
        match of_type {
            LayerType::Image => return Ok(Content::Image(file)),
            LayerType::Model => return Ok(Content::Model(file)),
            _ => {}
        }
        // A shader is read now because it declares the attributes that the show may set.
        let shader = self
            .shaders
            .entry(file.identity())
            .or_insert_with(|| Shader::load(&file).map(Arc::new))
            .clone()?;
        let node = match params {
            Some(mut table) => {
                let node = table.node(shader.params.clone());
                table.finish("parameter");
                node
            }
            None => Node::with_defaults(shader.params.clone()),
        };
        Ok(Content::Shader { params: stack.scope.add(&format!("{name}/{PARAMS}"), node), shader })
    }
}

fn read_deck(table: &mut Table<'_>, stack: &StackDocument, setlists: Option<&Names>) -> Content {
    let setlist = table.text("setlist").map(|name| name.trim().to_owned());
    match (setlists, &setlist) {
        (None, _) => table.report("type", "a deck is a top-level [[layer]], not part of a scene"),
        (Some(setlists), Some(name)) => {
            setlists.require("setlist", name).map_err(|message| table.report("setlist", message)).ok();
        }
        _ => {}
    }
    if stack.layers.iter().filter(StackDocument::is_deck).count() == MOST_DECKS {
        table.report("type", format!("more than the limit of {MOST_DECKS} decks"));
    }
    Content::Deck { setlist }
}
