//! One stage of a GLSL shader, with all that its host declares for it.

use std::collections::HashSet;
use std::sync::Arc;

use super::names;
use super::rewrite::{Declared, Rewritten, spelling};
use super::spirv::{self, Failure};
use crate::media::shader::channel::Form;
use crate::media::shader::limits::{self, Nesting};
use crate::media::shader::routine::{self, Argument, Draft, Finish, Routine, Slot};
use crate::media::shader::{cache, channel, ir};
use crate::media::{ImageChannel, Supply, Text};
use crate::problem::Problem;

const PRELUDE: &str = include_str!("../../../../shaders/glsl/prelude.glsl");
/// The prelude's functions that WGSL stands in for.
const STUBS: [&str; 4] = ["read", "size", "argument", "give"];
/// The fewest textures that any device lets a draw read, less one for a backdrop.
const MOST_TEXTURES: usize = 15;
const LEEWAY: u32 = 8;

pub struct Unit<'a> {
    /// The author's texts, in order.
    parts: Vec<&'a Text>,
    inputs: Vec<&'a str>,
    pub rewritten: Rewritten,
    pub preamble: String,
    provided: HashSet<String>,
    arguments: Vec<(Argument, usize)>,
    channels: Vec<ImageChannel>,
    /// How many `vec4`s pass between the stages, as `throwlight_link(n)` and `throwlight_give(n + 1, ..)`.
    pub links: usize,
    pub is_vertex_stage: bool,
}

/// Lines keep their numbers, and each part gets its own from 1.
fn joined(parts: &[&Text]) -> String {
    parts.iter().zip(1..).map(|(part, number)| format!("\n#line 1 {number}\n{}\n", part.content)).collect()
}

impl<'a> Unit<'a> {
    pub fn new(parts: Vec<&'a Text>, inputs: Vec<&'a str>) -> Result<Self, Problem> {
        parts.iter().try_for_each(|part| Nesting::of(&part.content).check(part))?;
        Ok(Self {
            rewritten: Rewritten::of(&joined(&parts), &inputs, true),
            parts,
            inputs,
            preamble: String::new(),
            provided: HashSet::new(),
            arguments: vec![(Argument::Resolution, 2)],
            channels: Vec::new(),
            links: 0,
            is_vertex_stage: false,
        })
    }

    /// Where an offset of `rewritten` lies in its only part.
    pub fn own_offset(offset: usize) -> usize {
        offset - "\n#line 1 1\n".len()
    }

    /// A `vec4` expression whose first `width` numbers are those of `argument`.
    pub fn argument(&mut self, argument: Argument, width: usize) -> String {
        let index =
            self.arguments.iter().position(|(known, _)| *known == argument).unwrap_or(self.arguments.len());
        self.arguments.extend((index == self.arguments.len()).then_some((argument, width)));
        format!("throwlight_argument({})", index + 1)
    }

    /// Declares a variable, if the code needs it.
    pub fn provide(&mut self, of_type: &str, name: &str, value: impl FnOnce(&mut Self) -> String) {
        if self.rewritten.needs(name) && self.provided.insert(name.into()) {
            let value = value(self);
            self.preamble += &format!("{of_type} {} = {of_type}({value});\n", spelling(name));
        }
    }

    pub fn provide_argument(&mut self, of_type: &str, name: &str, argument: Argument) {
        let width = names::shape(of_type).map_or(4, |(_, rows)| rows);
        self.provide(of_type, name, |unit| unit.argument(argument, width));
    }

    /// Gives the channel's number.
    pub fn add_channel(&mut self, channel: impl Into<ImageChannel>) -> usize {
        self.channels.push(channel.into());
        self.channels.len()
    }

    pub fn provide_sampler(&mut self, name: &str, channel: usize) {
        self.provide("throwlight_sampler", name, |_| channel.to_string());
    }

    fn glsl(&self, code: &str, main: &str) -> String {
        let declare = |Declared { of_type, name, length, .. }: &Declared| {
            let length = length.map_or_default(|length| format!("[{length}]"));
            format!("{} {}{length};\n", names::provided(of_type).as_ref().unwrap_or(of_type), spelling(name))
        };
        let strays = self
            .rewritten
            .declared
            .iter()
            .filter(|one| !self.provided.contains(&one.name) && !one.name.ends_with("_FragNormCoord"));
        let [volumes, cubes] = [Form::Volume, Form::Cube].map(|form| {
            let alike = self.channels.iter().zip(1..).filter(|(channel, _)| channel.form == form);
            alike.map(|(_, number)| format!(" || channel == {number}")).collect::<String>()
        });
        format!(
            "{PRELUDE}bool throwlight_is_volume(const int channel) {{ return false{volumes}; }}
            bool throwlight_is_cube(const int channel) {{ return false{cubes}; }}
            #define throwlight_link(index) throwlight_argument({} + index)
            {}{}{code}\n#line 1 0\nvoid main() {{ {main} }}",
            self.arguments.len() + 1,
            strays.map(declare).collect::<String>(),
            self.preamble,
        )
    }

    fn translate(&self, glsl: &str, main: &str) -> Result<String, Problem> {
        let again = |first| match self.rewritten.has_renamed_functions {
            true => {
                let overloading = Rewritten::of(&joined(&self.parts), &self.inputs, false);
                spirv::translate(&self.glsl(&overloading.code, main)).map_err(|_| first)
            }
            false => Err(first),
        };
        let last = self.parts[self.parts.len() - 1];
        spirv::translate(glsl).or_else(again).map_err(|failure| match failure {
            Failure::At { part, line, message } if (1..=self.parts.len()).contains(&part) => {
                self.parts[part - 1].place.at_line(line).problem(message)
            }
            Failure::At { message, .. } if message.contains("syntax error") => {
                last.place_of(usize::MAX).problem("the code ends too soon; a `}` or `;` is missing")
            }
            Failure::At { message, .. } | Failure::Other(message) => last.place.problem(message),
        })
    }

    /// What the prelude's stubs really do. `known` are arguments whose value is settled.
    fn glue(&self, known: Option<(Argument, usize)>) -> (String, Vec<Slot>) {
        let (mut wgsl, mut branches, mut slots) = (String::new(), String::new(), Vec::new());
        for (&(argument, width), number) in self.arguments.iter().zip(1..) {
            let (variable, value) =
                (format!("throwlight_slot{number}"), known.filter(|(which, _)| *which == argument));
            wgsl += &format!("var<private> {variable} = vec4f({});\n", value.map_or(0, |(_, value)| value));
            branches += &format!("case {number} {{ return {variable}; }}");
            slots.extend(value.is_none().then_some(Slot { argument, width, variable, cast: "vec4<f32>" }));
        }
        let first_link = self.arguments.len() + 1;
        wgsl += &format!(
            "var<private> throwlight_point: vec4f;
            var<private> throwlight_links: array<vec4f, {}>;
            fn throwlight_argument(slot: i32) -> vec4f {{
                switch slot {{ case 0 {{ return throwlight_point; }} {branches} default {{ return throwlight_links[slot - {first_link} + 1]; }} }}
            }}
            fn throwlight_give(slot: i32, value: vec4f) {{ throwlight_links[slot] = value; }}
            fn throwlight_run(uv: vec2f) -> vec4f {{ throwlight_point = uv.xyxy; throwlight_start(); return throwlight_links[0]; }}\n",
            self.links + 1
        );
        (wgsl, slots)
    }

    /// `main` ends by giving the result as slot 0.
    pub fn compile(
        &self,
        main: &str,
        finish: Finish,
        known: Option<(Argument, usize)>,
    ) -> Result<Arc<Routine>, Problem> {
        let place = &self.parts[self.parts.len() - 1].place;
        if self.channels.iter().filter(|channel| channel.is_texture()).count() > MOST_TEXTURES {
            return Err(place
                .problem(format!("this reads more than the limit of {MOST_TEXTURES} images and buffers")));
        }
        let (glue, slots) = self.glue(known);
        let colors =
            self.channels.iter().filter(|channel| matches!(channel.supply, Supply::Color(_))).count();
        let is_first_color =
            self.channels.first().is_some_and(|channel| matches!(channel.supply, Supply::Color(_)));
        let call = if finish == Finish::AsItIs {
            "throwlight_run(throwlight_uv)"
        } else {
            "saturate(throwlight_run(throwlight_uv))"
        };
        let mut wrapped = Draft { call: call.into(), slots, channels: self.channels.clone(), colors, finish }
            .wrap(is_first_color);
        if !wrapped.wgsl.contains("fn throwlight_read") {
            wrapped.wgsl += &channel::readers(&[]);
        }
        let glsl = self.glsl(&self.rewritten.code, main);
        let code = cache::cached((&glsl, &glue, &wrapped.wgsl), || {
            let stand_aside = |code: String, stub| {
                code.replace(&format!("fn throwlight_{stub}("), &format!("fn throwlight_no_{stub}("))
            };
            let library = STUBS.into_iter().fold(self.translate(&glsl, main)?, stand_aside);
            link(&format!("{library}{glue}{}", wrapped.wgsl), place)
        })?;
        Ok(wrapped.into_routine(code, (!self.is_vertex_stage).then_some(place)))
    }
}

fn link(source: &str, place: &crate::problem::Place) -> Result<String, Problem> {
    let refuse = |why: &str| place.problem(format!("this cannot be translated for the GPU: {why}"));
    let module = naga::front::wgsl::parse_str(source).map_err(|error| refuse(error.message()))?;
    let info = ir::validate(&module).map_err(|(why, _)| refuse(&why))?;
    limits::check_size(&module, &|_| place.clone(), LEEWAY)?;
    routine::write(module, &info, false).map_err(|why| refuse(&why))
}

/// The routine of a shader whose last pass has drawn the result into `buffer`.
pub fn showing(buffer: usize, finish: Finish, text: &Text) -> Result<Arc<Routine>, Problem> {
    let wrapped = Draft::showing(buffer, finish).wrap(false);
    let code = link(&wrapped.wgsl, &text.place)?;
    Ok(wrapped.into_routine(code, None))
}
