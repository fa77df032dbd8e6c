//! The keys of the chosen output, surface or mask.

use std::rc::Rc;
use std::sync::Arc;

use egui::Ui;

use crate::attribute::{Declared, Literal, Origin, Rectangle, Spec};
use crate::console::actions::{Gesture, Target};
use crate::console::{Console, widgets};
use crate::control::Editor;
use crate::control::editor::panel::{Handle, origin};
use crate::show::ShowText;
use crate::show::draft::table_at;
use crate::show::venue::{EdgeBlend, OutputAttributes};

const AUTOMATIC: &str = "automatic";

impl Console {
    /// Shows a value on the outputs at once. It is saved when the gesture ends.
    pub(super) fn try_in_venue(&mut self, editor: &mut Editor, origin: Origin, key: &str, value: Literal) {
        match editor.rewrite(false, |text| text.set(&origin, key, &value)) {
            Ok(()) => self.gesture = Some(Gesture { target: Target::Venue, origin, key: key.into(), value }),
            Err(why) => self.refuse(why),
        }
    }

    fn venue_key(&mut self, editor: &Editor, origin: &Origin, key: &str) -> Literal {
        if let Some(gesture) = self
            .gesture
            .as_ref()
            .filter(|it| it.target == Target::Venue && it.origin == *origin && it.key == key)
        {
            return gesture.value.clone();
        }
        let (text, known) = (&editor.saved().text, &mut self.views.mapping.plain);
        known.take_if(|(of, _)| !Arc::ptr_eq(of, text));
        let read = || (text.clone(), Rc::new(ShowText::new(text).map_or_default(|text| text.plain())));
        table_at(&known.get_or_insert_with(read).1, origin)[key].clone()
    }

    fn show_specs(&mut self, ui: &mut Ui, editor: &mut Editor, origin: &Origin, specs: &[Spec]) {
        for spec in specs {
            let now = self.venue_key(editor, origin, &spec.name);
            let row = |ui: &mut Ui| {
                widgets::labelled(ui, &spec.name, crate::console::theme::TEXT, 0.0, |ui, label| {
                    label.clone().on_hover_text(&spec.help);
                    // A wire is the file's affair.
                    if now.is_object() {
                        ui.weak("connected").clicked().then_some(None).flatten()
                    } else {
                        widgets::value(ui, label.id, spec, &now)
                    }
                })
            };
            let changed = ui.push_id((origin, &spec.name), |ui| ui.horizontal(row).inner).inner;
            changed
                .into_iter()
                .for_each(|value| self.try_in_venue(editor, origin.clone(), &spec.name, value));
        }
    }

    /// A key that holds one of `words`, the first of which stands for leaving it out.
    fn show_venue_word(
        &mut self,
        ui: &mut Ui,
        editor: &mut Editor,
        origin: &Origin,
        key: &str,
        words: Vec<String>,
    ) {
        let (now, usual) = (self.venue_key(editor, origin, key), words[0].clone());
        let now =
            if now.is_null() { usual.clone() } else { now.as_str().map_or(now.to_string(), Into::into) };
        if let Some(word) =
            widgets::form_line(ui, key, |ui, label| widgets::choice(ui, label, &now, || words))
        {
            let number = word.parse::<u32>().ok().filter(|_| key == "rotation");
            let value = if word == usual { Literal::Null } else { number.map_or(word.into(), Into::into) };
            self.try_in_venue(editor, origin.clone(), key, value);
        }
    }

    fn show_output_keys(&mut self, ui: &mut Ui, editor: &mut Editor, table: &Origin, place: usize) {
        self.show_venue_word(
            ui,
            editor,
            table,
            "display",
            [AUTOMATIC.into()].into_iter().chain(self.displays.clone()).collect(),
        );
        let size = editor.venue().outputs[place].size.map_or_default(|size| format!("{}x{}", size.x, size.y));
        if let Some(size) = widgets::form_line(ui, "size", |ui, label| widgets::text(ui, label, &size, false))
        {
            self.try_in_venue(
                editor,
                table.clone(),
                "size",
                if size.trim().is_empty() { Literal::Null } else { widgets::typed_size(&size) },
            );
        }
        self.show_venue_word(ui, editor, table, "rotation", ["0", "90", "180", "270"].map(Into::into).into());
        self.show_specs(ui, editor, table, &OutputAttributes::schema());
    }

    pub(super) fn show_properties(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let ((place, _), selected) = (editor.chosen_output(), editor.selected());
        let owner = selected.and_then(Handle::owner);
        let table = origin(place, owner);
        let within = |list, index| [table.as_slice(), &[(list, index)]].concat();
        if let Some(Handle::Mask { mask, .. }) = selected {
            widgets::caption(ui, "Mask", |_| {});
            let feather =
                Spec::new("feather", 0.0, "The width of its soft edge, as a share of the output's height.")
                    .within(0.0..=0.5);
            self.show_specs(
                ui,
                editor,
                &within("masks", mask),
                &[feather, Spec::new("invert", false, "Hides the rest.")],
            );
        }
        let mut is_deleted = false;
        widgets::caption(ui, owner.map_or("Output", |_| "Surface"), |ui| {
            is_deleted = owner.is_none()
                && editor.venue().outputs.len() > 1
                && ui.small_button("Delete output").clicked();
        });
        let name = owner.map_or(editor.venue().outputs[place].name.as_str(), |_| "");
        self.show_specs(
            ui,
            editor,
            &table,
            &[Spec::new("name", Arc::<str>::from(name), "What addresses call it.")],
        );
        if owner.is_some() {
            let feeds = self.draft.edition.document.top.feeds.iter().map(|feed| feed.name.to_string());
            self.show_venue_word(
                ui,
                editor,
                &table,
                "feed",
                ["the canvas".into()].into_iter().chain(feeds).collect(),
            );
            let crop = Spec::new("crop", Rectangle::WHOLE, "The part that it shows: x, y, width, height.");
            self.show_specs(
                ui,
                editor,
                &table,
                &[crop, Spec::new("opacity", 1.0, "How much of it shows.").within(0.0..=1.0)],
            );
        } else {
            self.show_output_keys(ui, editor, &table, place);
        }
        widgets::caption(ui, "Edge blend", |_| {});
        self.show_specs(ui, editor, &within("edge_blend", 0), &EdgeBlend::schema());
        if is_deleted {
            editor.rewrite(true, |text| text.remove(&table)).unwrap_or_else(|why| self.refuse(why));
        }
    }
}
