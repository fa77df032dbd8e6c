//! GLSL to WGSL, by way of SPIR-V.

use std::collections::HashSet;

use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use spirv::{GlslStd450Op, Op};

use crate::faults::contain;
use crate::media::shader::ir::causes;

const HEADER_WORDS: usize = 5;
/// In one function, and in all. naga's time grows with the square of a function's length.
const MOST_OPERATIONS: [usize; 2] = [100_000, 400_000];

pub enum Failure {
    /// In the source string and at the line that `#line` gives.
    At {
        part: usize,
        line: usize,
        message: String,
    },
    Other(String),
}

/// The first error of a log whose lines read `ERROR: 1:12: 'x' : undeclared identifier`.
fn first_error(log: &str) -> Failure {
    let error = log.lines().find_map(|line| line.strip_prefix("ERROR: ")).unwrap_or(log);
    let error = error.replace("throwlight_own_", "").replace("throwlight_", "");
    let tidy = |message: &str| message.trim().trim_start_matches("'' :").trim().replace("' :", "':");
    let mut fields = error.splitn(3, ':');
    match (fields.next().map(str::parse), fields.next().map(str::parse), fields.next()) {
        (Some(Ok(part)), Some(Ok(line)), Some(message)) => Failure::At { part, line, message: tidy(message) },
        _ => Failure::Other(tidy(&error)),
    }
}

fn compile(glsl: &str) -> Result<Vec<u32>, glslang::error::GlslangError> {
    let compiler = Compiler::acquire().expect("glslang needs nothing but memory to start");
    let source = ShaderSource::from(glsl);
    let no_macros = None::<&[(&str, Option<&str>)]>;
    // A vertex shader is compiled as this stage too, since only its functions are kept.
    let input =
        ShaderInput::new(&source, ShaderStage::Fragment, &CompilerOptions::default(), no_macros, None)?;
    compiler.create_shader(input)?.compile()
}

fn instructions(words: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let instruction = rest.split_off(..(rest.first()? >> 16) as usize)?;
        Some((Op::from_u32(instruction[0] & 0xffff), instruction))
    })
}

fn check_length(words: &[u32]) -> Result<(), Failure> {
    let ops: Vec<_> = instructions(words).map(|(op, _)| op).collect();
    let lengths = ops.split(|op| *op == Some(Op::Function)).skip(1).map(<[_]>::len);
    let [each, all] = MOST_OPERATIONS;
    let fits = lengths.clone().all(|length| length <= each) && lengths.sum::<usize>() <= all;
    fits.ok_or_else(|| {
        Failure::Other(format!("this is past the limit of {each} operations in a function, or {all} in all"))
    })
}

/// Replaces what naga or WGSL cannot express.
fn mend(words: &[u32]) -> Vec<u32> {
    let (mut declarations, mut functions) = (words[..HEADER_WORDS].to_vec(), Vec::new());
    let mut floats = HashSet::new();
    for (op, instruction) in instructions(words) {
        let (first, mut instruction) = (instruction[0], instruction.to_vec());
        let recoded = |op: Op| first & !0xffff | op as u32;
        match op {
            Some(Op::TypeFloat) => drop(floats.insert(instruction[1])),
            // A function that lacks a `return` gives this.
            Some(Op::Undef) => instruction[0] = recoded(Op::ConstantNull),
            // GLSL leaves negative operands undefined.
            Some(Op::SMod) => instruction[0] = recoded(Op::SRem),
            Some(Op::ExtInst)
                if instruction[4] == GlslStd450Op::Normalize as u32 && floats.contains(&instruction[1]) =>
            {
                instruction[4] = GlslStd450Op::FSign as u32;
            }
            Some(Op::Constant) if floats.contains(&instruction[1]) && instruction.len() == 4 => {
                let number = f32::from_bits(instruction[3]);
                instruction[3] = if number.is_nan() { 0 } else { number.clamp(f32::MIN, f32::MAX).to_bits() };
            }
            _ => {}
        }
        let is_in_function = op == Some(Op::Function) || !functions.is_empty() && op != Some(Op::Undef);
        if is_in_function { &mut functions } else { &mut declarations }.extend(instruction);
    }
    [declarations, functions].concat()
}

fn to_wgsl(words: Vec<u32>) -> Result<String, String> {
    let mut module = naga::front::spv::Frontend::new(words.into_iter(), &Default::default())
        .parse()
        .map_err(|error| causes(&error))?;
    module.entry_points.clear();
    for (_, function) in module.functions.iter_mut() {
        // glslang appends the types of the arguments.
        function.name = function.name.as_ref().map(|name| match name.split('(').next().unwrap_or_default() {
            "main" => "throwlight_start".into(),
            name => name.into(),
        });
    }
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    let info = validator.validate(&module).map_err(|error| causes(error.as_inner()))?;
    naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())
        .map_err(|error| error.to_string())
}

/// The functions and variables of `glsl`, with `main` as `throwlight_start`.
pub fn translate(glsl: &str) -> Result<String, Failure> {
    super::macros::check(glsl)?;
    let words = compile(glsl).map_err(|error| first_error(&error.to_string()))?;
    check_length(&words)?;
    let words = mend(&words);
    let written = contain(|| to_wgsl(words)).unwrap_or(Err("the translator gave up".into()));
    written.map_err(|why| Failure::Other(format!("this cannot be translated for the GPU: {why}")))
}
