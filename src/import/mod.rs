//! Other tools' mappings as venue files. Nothing here touches the GPU.

mod mpcdi;
mod resolume;
mod resolume_layers;
mod svg;
mod xml;

use glam::{UVec2, Vec2};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};
use usvg::roxmltree::Document;

use crate::media::{MediaFile, WarpMesh};
use crate::name::{self, Names};
use crate::problem::Problem;
use crate::show::venue::numbers;

const MOST_MEGABYTES: u64 = 256;
/// A mesh does not say how many pixels its projector has.
const USUAL_HEIGHT: f32 = 1080.0;

/// A venue in the making.
#[derive(Default)]
pub struct Draft {
    /// The stem of the venue file, with which the names of `files` begin.
    stem: String,
    names: Names,
    pub outputs: ArrayOfTables,
    /// What the venue refers to, by file name.
    pub files: Vec<(String, Vec<u8>)>,
    /// Of the meshes among them.
    pub mesh_sizes: Vec<UVec2>,
    /// Of those that are written out in the venue itself.
    mesh_points: usize,
    /// The canvas that the crops were made for.
    pub canvas: Option<UVec2>,
    /// What could not be carried over.
    pub lost: Vec<String>,
}

/// As much of a name as is worth repeating for everything that it holds.
fn brief(name: &str) -> &str {
    &name[..name.floor_char_boundary(200)]
}

/// A table that starts with the name derived from `text`, and keeps that text as its label.
fn named(names: &mut Names, text: &str) -> Table {
    let name = names.add_derived(text.trim());
    let label = (name != text).then_some(("label", text));
    Table::from_iter([("name", name.as_str())].into_iter().chain(label))
}

fn put(table: &mut Table, key: &str, value: impl Into<Value>) {
    table.insert(key, Item::Value(value.into()));
}

impl Draft {
    fn output(&mut self, name: &str, size: UVec2) -> Table {
        let mut output = named(&mut self.names, name);
        put(&mut output, "size", numbers(size.clamp(UVec2::ONE, UVec2::splat(16384)).to_array()));
        output
    }

    /// Gives the name under which it will lie beside the venue.
    fn add_file(&mut self, ending: &str, content: Vec<u8>) -> String {
        let name = format!("{}-{}-{ending}", self.stem, self.files.len() + 1);
        self.files.push((name.clone(), content));
        name
    }

    fn mesh(&mut self, mesh: &WarpMesh) -> InlineTable {
        self.mesh_sizes.push(mesh.size);
        InlineTable::from_iter([("file", self.add_file("mesh.data", mesh.to_bourke().into()))])
    }

    fn add_warp(&mut self, mesh: &WarpMesh) {
        let size = Vec2::new(mesh.aspect.unwrap_or(16.0 / 9.0), 1.0) * USUAL_HEIGHT;
        let mut output = self.output("projector", size.round().as_uvec2());
        output["surface"] = ArrayOfTables::from_iter([Table::from_iter([("mesh", self.mesh(mesh))])]).into();
        self.outputs.push(output);
    }

    fn add_xml(&mut self, document: &Document<'_>, file: &MediaFile) -> Result<(), xml::Fault> {
        let mut fetch =
            |path: &str| file.sibling(path)?.read(MOST_MEGABYTES).map_err(|problem| problem.to_string());
        match document.root_element().tag_name().name() {
            "XmlState" | "ScreenSetup" => resolume::read(document, self),
            "MPCDI" => mpcdi::read(document, &mut fetch, self),
            "svg" => svg::read(document, self),
            other => Err(format!("<{other}> starts no Resolume preset, MPCDI file or SVG").into()),
        }
    }

    /// Reads `file`, by what it holds, for a venue file whose name starts with `stem`.
    pub fn read(file: &MediaFile, stem: &str) -> Result<Self, Problem> {
        let (bytes, mut draft) =
            (file.read(MOST_MEGABYTES)?, Self { stem: name::derive(stem), ..Self::default() });
        let text = || encoding_rs::UTF_8.decode(&bytes).0;
        let refuse = |message: String| file.place().problem(message);
        match &bytes[..] {
            [b'P', b'K', ..] => mpcdi::read_archive(&bytes, &mut draft).map_err(refuse)?,
            [b'P', b'F', ..] => draft.add_warp(&mpcdi::read_grid(&bytes, true).map_err(refuse)?),
            _ => match text().trim_start().chars().next() {
                Some('<') => xml::read(&text(), &file.place(), |document| draft.add_xml(document, file))?,
                Some('0'..='9' | '#') => draft.add_warp(&WarpMesh::load(file)?),
                _ => {
                    return Err(refuse(
                        "this is no Resolume preset, MPCDI file, Bourke warp mesh or SVG".into(),
                    ));
                }
            },
        }
        Ok(draft)
    }

    /// The venue file, with what was lost as comments at its top.
    pub fn to_text(&self) -> String {
        let mut document = DocumentMut::new();
        put(&mut document, "format", 1);
        document["output"] = self.outputs.clone().into();
        let canvas = self.canvas.map(|size| format!("Made for a show of size = [{}, {}].", size.x, size.y));
        let notes =
            canvas.into_iter().chain(self.lost.iter().map(|lost| format!("Not carried over: {lost}")));
        notes
            .map(|note| format!("# {}\n", note.replace(char::is_control, " ")))
            .chain([document.to_string()])
            .collect()
    }
}
