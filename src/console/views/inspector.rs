//! The attributes of what is selected, from their declarations.

use egui::{ScrollArea, Ui};
use serde_json::json;

use crate::attribute::{Kind, Literal, Operand, Origin, Spec};
use crate::console::actions::{Gesture, Target};
use crate::console::document::{Outline, Thing};
use crate::console::picker::Purpose;
use crate::console::{Console, widgets};
use crate::show::draft::Sort;
use crate::show::{Keys, Look, node_type, node_types};

const NONE: &str = "none";

impl Console {
    /// A key of the show that has no address. Emptied, or at 0 by default, it is removed.
    fn show_key(&mut self, ui: &mut Ui, origin: &Origin, spec: &Spec) {
        let is_own = |it: &&Gesture| it.target == Target::Show && it.origin == *origin && it.key == spec.name;
        let now = self
            .gesture
            .as_ref()
            .filter(is_own)
            .map_or(&self.draft.edition.table(origin)[&spec.name], |it| &it.value);
        if let Some(value) =
            widgets::form_line(ui, &spec.name, |ui, label| widgets::value(ui, label, spec, now))
        {
            let is_off =
                spec.kind.parse(&value).as_ref() == Ok(&spec.default) && (value == "" || value == 0.0);
            let value = if is_off { Literal::Null } else { value };
            self.gesture =
                Some(Gesture { target: Target::Show, origin: origin.clone(), key: spec.name.clone(), value });
        }
    }

    /// A key that holds one of some words, or with `none` is left out.
    fn show_word(&mut self, ui: &mut Ui, origin: &Origin, key: &str, words: impl FnOnce() -> Vec<String>) {
        let now = self.draft.edition.table(origin)[key].as_str().unwrap_or(NONE).to_owned();
        let words = || [NONE.into()].into_iter().chain(words()).collect();
        if let Some(word) = widgets::form_line(ui, key, |ui, label| widgets::choice(ui, label, &now, words)) {
            self.set_key(origin, key, &Some(word).filter(|word| word != NONE).into());
        }
    }

    fn show_transition(&mut self, ui: &mut Ui, origin: &Origin) {
        let written = self.draft.edition.table(origin)["transition"].clone();
        let word = written.as_str().or(written["source"].as_str()).or(written["type"].as_str());
        let word = word.unwrap_or(if written.is_null() { NONE } else { "fade" });
        let words = || {
            let mixes =
                node_types().into_iter().filter(|it| it.as_transition().is_some()).map(|it| it.name.clone());
            [NONE.into(), "cut".into()].into_iter().chain(mixes).collect::<Vec<String>>()
        };
        if let Some(new) =
            widgets::form_line(ui, "transition", |ui, label| widgets::choice(ui, label, word, words))
        {
            let table = json!({ "type": new, "seconds": written["seconds"].as_f64().unwrap_or(1.0) });
            self.set_key(origin, "transition", &(new != NONE).then_some(table).into());
        }
        if written.is_object() && word != "cut" {
            let (within, spec) =
                ([origin.as_slice(), &[("transition", 0)]].concat(), Spec::new("seconds", 1.0, ""));
            ui.push_id("transition", |ui| {
                ui.indent("of", |ui| self.show_key(ui, &within, &spec.within(0.0..=10.0)))
            });
        }
    }

    fn show_settings(&mut self, ui: &mut Ui) {
        let (settings, root) = (self.draft.edition.document.settings, Origin::new());
        let typed = |ui: &mut Ui, key, text: String| {
            widgets::form_line(ui, key, |ui, label| widgets::text(ui, label, &text, false))
        };
        if let Some(size) = typed(ui, "size", format!("{}x{}", settings.size.x, settings.size.y)) {
            self.set_key(&root, "size", &widgets::typed_size(&size));
        }
        if let Some(rate) = typed(ui, "fps", ((settings.rate.per_second() * 1e3).round() / 1e3).to_string()) {
            self.set_key(&root, "fps", &rate.trim().parse().unwrap_or(rate.into()));
        }
        self.show_key(ui, &root, &Spec::new("keys", Keys::All, ""));
        widgets::hint(ui, "These three take effect with File, Restart the show.");
    }

    /// The keys of a thing that are no attributes.
    fn show_structure(&mut self, ui: &mut Ui, outline: &Outline, thing: &Thing) {
        let (edition, origin) = (self.draft.edition.clone(), &thing.origin);
        let names = |is_wanted: &dyn Fn(&Thing) -> bool| -> Vec<String> {
            let others = outline
                .within(thing.owner, thing.sort)
                .map(|(_, other)| other)
                .filter(|other| other.path != thing.path);
            others.filter(|other| is_wanted(other)).map(|other| other.name().into()).collect()
        };
        if edition.table(origin)["source"].is_string() {
            let button = |ui: &mut Ui, _| {
                ui.add(egui::Button::new(&thing.kind).truncate())
                    .on_hover_text("Choose another file")
                    .clicked()
            };
            if widgets::form_line(ui, "source", button) {
                self.pick(Purpose::Key(origin.clone(), "source".into()));
            }
        }
        match thing.sort {
            Sort::Own if outline.home.is_none() => {
                self.show_settings(ui);
                self.show_transition(ui, origin);
            }
            Sort::Own => {
                self.show_key(ui, origin, &Spec::new("label", std::sync::Arc::<str>::default(), ""));
                self.show_key(ui, origin, &Spec::new("seconds", 0.0, "").within(0.0..=1e6));
                self.show_transition(ui, origin);
            }
            Sort::Layer => {
                if outline.things.iter().any(|other| other.sort == Sort::Layer && other.kind == "group") {
                    self.show_word(ui, origin, "parent", || names(&|other| other.kind == "group"));
                }
                if !edition.document.top.feeds.is_empty() {
                    self.show_word(ui, origin, "to", || {
                        edition.document.top.feeds.iter().map(|feed| feed.name.to_string()).collect()
                    });
                }
                match thing.kind.as_str() {
                    "deck" => self.show_word(ui, origin, "setlist", || {
                        edition.document.setlists.iter().map(|list| list.name.clone()).collect()
                    }),
                    "live" => {
                        self.show_key(ui, origin, &Spec::new("input", std::sync::Arc::<str>::default(), ""))
                    }
                    _ => {}
                }
            }
            Sort::Object => self.show_word(ui, origin, "parent", || names(&|_| true)),
            Sort::Node if node_type(&thing.kind).is_ok_and(|of_type| of_type.takes_operand()) => {
                self.show_key(ui, origin, &Spec::new("kind", Operand::Float, ""));
            }
            _ => {}
        }
    }

    pub(super) fn show_inspector(&mut self, ui: &mut Ui) {
        let outline = self.outline();
        let thing = &outline.things[self.inspected(&outline)];
        let sort = ["", "layer", "effect", "node", "object"][thing.sort as usize];
        let is_file =
            self.draft.edition.table(&thing.origin)["source"].is_string() || thing.kind.contains('.');
        widgets::caption(ui, format!("{} {sort}", if is_file { "" } else { &thing.kind }).trim(), |ui| {
            if thing.sort != Sort::Own && ui.small_button("Delete").clicked() {
                self.delete_selection();
            }
        });
        let name = if thing.sort == Sort::Own {
            self.draft.edition.scene_name(outline.home)
        } else {
            Some(thing.name())
        }
        .map(str::to_owned);
        ScrollArea::vertical().id_salt(&thing.address).auto_shrink(false).show(ui, |ui| {
            ui.push_id(&thing.address, |ui| {
                if !thing.help.is_empty() {
                    widgets::hint(ui, &thing.help);
                }
                let typed = name.and_then(|name| {
                    widgets::form_line(ui, "name", |ui, label| widgets::text(ui, label, &name, false))
                });
                typed.into_iter().for_each(|name| self.rename(thing, &name));
                self.show_structure(ui, &outline, thing);
                let is_shown = |spec: &Spec| match spec.kind {
                    Kind::Texture | Kind::Material if spec.is_output => false,
                    _ => !(thing.sort == Sort::Effect && spec.name == crate::show::INPUT),
                };
                // What a layer has of its own comes before what all have.
                let common = <Look as crate::attribute::Declared>::schema();
                let (last, first): (Vec<_>, Vec<_>) = thing
                    .fields()
                    .filter(|field| is_shown(field.spec))
                    .partition(|field| thing.sort == Sort::Layer && common.contains(field.spec));
                for fields in [first, last].into_iter().filter(|fields| !fields.is_empty()) {
                    ui.separator();
                    fields.into_iter().for_each(|field| self.show_field(ui, field));
                }
            });
        });
    }
}
