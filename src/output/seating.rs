//! Which outputs get which displays, as displays come and go.

use std::collections::HashMap;

use glam::UVec2;

use super::display::{self, Display};
use crate::attribute::Rectangle;
use crate::show::venue::{DisplayChoice, Output};

/// An output's share of a window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub output: usize,
    pub region: Rectangle,
}

impl Part {
    /// Its corner and size in a window of `size`. Parts that adjoin share no pixel and leave none out.
    pub fn within(&self, size: UVec2) -> (UVec2, UVec2) {
        let at = |share: glam::Vec2| (share * size.as_vec2()).round().as_uvec2();
        let corner = at(self.region.corner()).min(size - 1);
        (corner, at(self.region.corner() + self.region.size()).clamp(corner + 1, size) - corner)
    }
}

/// A window that should be open.
#[derive(Clone, Debug, PartialEq)]
pub struct Seat {
    /// With none, it opens wherever the desktop puts it.
    pub display: Option<Display>,
    pub parts: Vec<Part>,
    /// When it is not fullscreen.
    pub size: UVec2,
}

pub struct Seating {
    /// From the command line, for the first output and those on its display.
    pub first_choice: Option<DisplayChoice>,
    pub is_fullscreen: bool,
    pub canvas: UVec2,
    /// By output, what it asked for and the display that it got. It then waits for that one and takes no
    /// other, so that it never lands on the operator's screen.
    held: HashMap<String, (Option<DisplayChoice>, String)>,
}

fn absence(choice: &DisplayChoice, displays: &[Display]) -> String {
    let present = displays.iter().map(|display| display.name.as_str()).collect::<Vec<_>>().join(", ");
    match choice {
        DisplayChoice::Name(name) => format!("`{name}` is not among those that are on ({present})"),
        DisplayChoice::Number(number) => {
            format!("there is no number {number} among those that are on ({present})")
        }
    }
}

impl Seating {
    pub fn new(first_choice: Option<DisplayChoice>, is_fullscreen: bool, canvas: UVec2) -> Self {
        Self { first_choice, is_fullscreen, canvas, held: HashMap::new() }
    }

    fn choice(&self, outputs: &[Output], index: usize) -> Option<DisplayChoice> {
        let (own, first) = (&outputs[index], &outputs[0]);
        let follows_first = index == 0 || own.display == first.display && own.region != Rectangle::WHOLE;
        self.first_choice.clone().filter(|_| follows_first).or(own.display.clone())
    }

    /// The windows for these outputs, and a message for each output that has no display.
    pub fn arrange(&mut self, outputs: &[Output], displays: &[Display]) -> (Vec<Seat>, Vec<String>) {
        let choices: Vec<_> = (0..outputs.len()).map(|index| self.choice(outputs, index)).collect();
        let named = |(output, choice): (&Output, &Option<DisplayChoice>)| {
            let held = self.held.get(&output.name).filter(|(asked, _)| asked == choice);
            let choice = held.map(|(_, name)| DisplayChoice::Name(name.clone())).or(choice.clone())?;
            Some(
                display::choose(displays, Some(&choice))
                    .map(Option::unwrap_or_default)
                    .map_err(|_| absence(&choice, displays)),
            )
        };
        let mut found: Vec<_> = outputs.iter().zip(&choices).map(named).collect();
        let mut free = display::likeliest_first(displays);
        free.retain(|index| {
            !found.contains(&Some(Ok(*index)))
                && (outputs.len() == 1 || displays.len() == 1 || !displays[*index].is_built_in())
        });
        // Outputs that each take a part of an unnamed display share one.
        let mut split = None;
        for (output, found) in
            outputs.iter().zip(&mut found).filter(|(_, found)| found.is_none() && self.is_fullscreen)
        {
            let mut next = || (!free.is_empty()).then(|| free.remove(0));
            let index =
                if output.region == Rectangle::WHOLE { next() } else { *split.get_or_insert_with(next) };
            // Some systems list no displays, and then place the window themselves.
            *found = (!displays.is_empty()).then(|| index.ok_or("no display is left for it".into()));
        }
        let (mut seats, mut waiting) = (Vec::<Seat>::new(), Vec::new());
        for (index, ((output, choice), found)) in outputs.iter().zip(choices).zip(found).enumerate() {
            let display = match found.transpose() {
                Ok(found) => found.map(|index| displays[index].clone()),
                Err(_) if !self.is_fullscreen => None,
                Err(reason) => {
                    waiting.push(format!("output `{}` waits for its display: {reason}", output.name));
                    continue;
                }
            };
            // The only display there is may be the operator's, so a projector that comes later takes over.
            if let Some(display) = display.as_ref().filter(|_| choice.is_some() || displays.len() > 1) {
                self.held.insert(output.name.clone(), (choice, display.name.clone()));
            }
            let part = Part {
                output: index,
                region: if self.is_fullscreen { output.region } else { Rectangle::WHOLE },
            };
            match seats
                .iter_mut()
                .find(|seat| self.is_fullscreen && display.is_some() && seat.display == display)
            {
                Some(seat) => seat.parts.push(part),
                None => {
                    seats.push(Seat { display, parts: vec![part], size: output.size.unwrap_or(self.canvas) })
                }
            }
        }
        (seats, waiting)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outputs(choices: &[&str]) -> Vec<Output> {
        let output = |(index, choice): (usize, &&str)| Output {
            name: format!("o{index}"),
            display: (!choice.is_empty()).then(|| (*choice).into()),
            ..Output::default()
        };
        choices.iter().enumerate().map(output).collect()
    }

    /// Each window, as its display and its outputs.
    fn seated(seating: &mut Seating, outputs: &[Output], names: &[&str]) -> Vec<String> {
        let displays: Vec<_> =
            names.iter().map(|name| Display { name: (*name).into(), ..Display::default() }).collect();
        let describe = |seat: Seat| {
            format!(
                "{} {:?}",
                seat.display.unwrap().name,
                seat.parts.iter().map(|part| part.output).collect::<Vec<_>>()
            )
        };
        seating.arrange(outputs, &displays).0.into_iter().map(describe).collect()
    }

    #[test]
    fn an_output_waits_for_its_own_display_however_it_chose_it() {
        for choice in ["", "2", "hdmi-1"] {
            let (mut seating, outputs) = (Seating::new(None, true, UVec2::ONE), outputs(&[choice]));
            assert_eq!(seated(&mut seating, &outputs, &["eDP-1", "HDMI-1"]), ["HDMI-1 [0]"]);
            assert!(seated(&mut seating, &outputs, &["eDP-1"]).is_empty());
            assert!(seated(&mut seating, &outputs, &["DP-3", "eDP-1"]).is_empty());
            assert_eq!(seated(&mut seating, &outputs, &["HDMI-1", "eDP-1"]), ["HDMI-1 [0]"]);
        }
    }

    #[test]
    fn a_projector_that_comes_later_takes_over_and_outputs_share_a_display_that_they_name() {
        let (mut seating, one) = (Seating::new(None, true, UVec2::ONE), outputs(&[""]));
        assert_eq!(seated(&mut seating, &one, &["eDP-1"]), ["eDP-1 [0]"]);
        assert_eq!(seated(&mut seating, &one, &["eDP-1", "DP-1"]), ["DP-1 [0]"]);
        let (mut seating, four) = (Seating::new(None, true, UVec2::ONE), outputs(&["", "DP-2", "", "DP-2"]));
        assert_eq!(seated(&mut seating, &four, &["eDP-1", "DP-1", "DP-2"]), ["DP-1 [0]", "DP-2 [1, 3]"]);
    }
}
