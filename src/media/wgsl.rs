//! Users' WGSL, checked and rewritten so that it can share a module with other layers.

use naga::{AddressSpace, Expression, Module, Statement};

use super::wgsl_limits::{self, Nesting};
use super::wgsl_wrapper::{Pack, Signature};
use super::{MediaFile, Text, wgsl_params};
use crate::attribute::Schema;
use crate::problem::Problem;

const MOST_MEGABYTES: u64 = 1;
/// Declared after the author's text, which so keeps its line numbers.
const PROVIDED: &str = "\nvar<private> time: f32;\nvar<private> resolution: vec2f;\n";
const MOST_INPUTS: usize = 8;
const CONTRACT: &str = "fn shade(uv: vec2f) -> vec4f";

/// A shader file that compiles.
#[derive(Debug)]
pub struct Shader {
    /// Every name in it starts with `PREFIX`. Its function `main` takes a coordinate, the colours of its
    /// inputs and a `vec4f` for each of `packs`, and returns what `shade` or `warp` does.
    pub code: String,
    pub params: Schema,
    pub packs: Vec<Pack>,
    pub signature: Signature,
}

fn parse(text: &Text, source: &str) -> Result<(Module, naga::valid::ModuleInfo), Problem> {
    let place = |at: Option<naga::SourceLocation>| {
        at.map_or(text.place.clone(), |at| text.place_of(at.offset as usize))
    };
    let module = naga::front::wgsl::parse_str(source).map_err(|error| {
        let mut spans = error.labels().filter_map(|(span, _)| span.to_range());
        match spans.find(|span| span.start < text.content.len()) {
            Some(span) => text.place_of(span.start).problem(error.message()),
            None => place(error.location(source)).problem(error.message()),
        }
    })?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator.validate(&module).map_err(|error| {
        let root: &dyn std::error::Error = error.as_inner();
        let causes: Vec<String> =
            std::iter::successors(Some(root), |e| e.source()).map(|e| e.to_string()).collect();
        place(error.spans().last().map(|(span, _)| span.location(source))).problem(causes.join(": "))
    })?;
    Ok((module, info))
}

fn check_contract(module: &Module, text: &Text) -> Result<naga::Handle<naga::Function>, Problem> {
    let at = |span: naga::Span| text.place_of(span.to_range().unwrap_or_default().start);
    if let Some((handle, _)) = module.global_variables.iter().find(|(_, v)| v.space != AddressSpace::Private)
    {
        let message =
            "a shader binds nothing itself; declare inputs like: var<private> speed = 1.0; // @param";
        return Err(at(module.global_variables.get_span(handle)).problem(message));
    }
    if let Some((handle, _)) = module.overrides.iter().next() {
        return Err(
            at(module.overrides.get_span(handle)).problem("use `const` or a parameter, not `override`")
        );
    }
    let called = |name| module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name));
    // Beside a `shade`, a `warp` is only one of its helpers.
    let shade = called("shade").or_else(|| called("warp"));
    let Some((handle, shade)) = shade.filter(|_| module.entry_points.is_empty()) else {
        return Err(text
            .place
            .problem(format!("a shader has `{CONTRACT}`, and no @vertex or @fragment function")));
    };
    let is_vector =
        |ty, size| module.types[ty].inner == naga::TypeInner::Vector { size, scalar: naga::Scalar::F32 };
    let (result, contract) = match shade.name.as_deref() {
        Some("warp") => (naga::VectorSize::Bi, "fn warp(uv: vec2f) -> vec2f"),
        _ => (naga::VectorSize::Quad, CONTRACT),
    };
    let fits = shade.arguments.split_first().is_some_and(|(uv, inputs)| {
        is_vector(uv.ty, naga::VectorSize::Bi)
            && inputs.len() <= MOST_INPUTS
            && inputs.iter().all(|input| is_vector(input.ty, naga::VectorSize::Quad))
            && shade.result.as_ref().is_some_and(|given| is_vector(given.ty, result))
    });
    let message = format!(
        "expected `{contract}`, perhaps with a vec4f after `uv` for each of up to {MOST_INPUTS} pictures"
    );
    fits.then_some(handle).ok_or_else(|| at(module.functions.get_span(handle)).problem(message))
}

/// Every statement in `block`, however deep, in no particular order.
pub(super) fn statements(block: &naga::Block) -> impl Iterator<Item = &Statement> {
    let mut waiting: Vec<&Statement> = block.iter().collect();
    std::iter::from_fn(move || {
        let statement = waiting.pop()?;
        match statement {
            Statement::Block(inner) => waiting.extend(inner),
            Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
                waiting.extend(a.iter().chain(b));
            }
            Statement::Switch { cases, .. } => waiting.extend(cases.iter().flat_map(|case| &case.body)),
            _ => {}
        }
        Some(statement)
    })
}

/// Whether the alpha of every `return` passes `test`.
fn always_returns(shade: &naga::Function, test: impl Fn(&Expression) -> bool) -> bool {
    let passes = |color| match &shade.expressions[color] {
        Expression::Compose { components, .. } => {
            components.last().is_some_and(|alpha| test(&shade.expressions[*alpha]))
        }
        _ => false,
    };
    !statements(&shade.body)
        .any(|statement| matches!(statement, Statement::Return { value: Some(color) } if !passes(*color)))
}

fn signature(
    module: &Module,
    info: &naga::valid::ModuleInfo,
    handle: naga::Handle<naga::Function>,
) -> Signature {
    let function = &module.functions[handle];
    let is_warp = function.name.as_deref() == Some("warp");
    let uses = |name| {
        module.global_variables.iter().any(|(variable, known)| {
            known.name.as_deref() == Some(name) && !info[handle][variable].is_empty()
        })
    };
    let named = function.arguments[1..].iter().map(|argument| argument.name.clone().unwrap_or_default());
    let is_input_alpha = |alpha: &Expression| match alpha {
        Expression::AccessIndex { base, index: 3 } => {
            function.expressions[*base] == Expression::FunctionArgument(1)
        }
        _ => false,
    };
    Signature {
        is_warp,
        inputs: is_warp.then(|| "input".into()).into_iter().chain(named).collect(),
        uses_time: uses("time"),
        uses_resolution: uses("resolution"),
        is_opaque: !is_warp
            && always_returns(function, |alpha| *alpha == Expression::Literal(naga::Literal::F32(1.0))),
        keeps_alpha: !is_warp && always_returns(function, is_input_alpha),
    }
}

fn prefix_names(module: &mut Module) {
    let prefix = |name: &mut Option<String>| {
        *name = name.take().map(|name| match name.as_str() {
            "throwlight_main" => format!("{}main", Shader::PREFIX),
            _ => format!("{}own_{name}", Shader::PREFIX),
        });
    };
    module.functions.iter_mut().for_each(|(_, function)| prefix(&mut function.name));
    module.global_variables.iter_mut().for_each(|(_, variable)| prefix(&mut variable.name));
    module.constants.iter_mut().for_each(|(_, constant)| prefix(&mut constant.name));
    let is_built_in = |handle| module.special_types.predeclared_types.values().any(|known| *known == handle);
    let named = module.types.iter().filter(|(handle, ty)| ty.name.is_some() && !is_built_in(*handle));
    for (handle, mut ty) in named.map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        prefix(&mut ty.name);
        module.types.replace(handle, ty);
    }
}

impl Shader {
    /// Stands before every name in `code`, to be replaced by one that is unique in the module.
    pub const PREFIX: &str = "throwlight_kernel_";

    pub fn load(file: &MediaFile) -> Result<Self, Problem> {
        Self::compile(&file.read_text(MOST_MEGABYTES)?)
    }

    pub fn compile(text: &Text) -> Result<Self, Problem> {
        let nesting = Nesting::of(&text.content);
        nesting.check(text)?;
        // Alone first, so that a missing brace is not blamed on what is appended.
        match naga::front::wgsl::parse_str(&text.content) {
            Err(error) if error.message().starts_with("expected") => _ = parse(text, &text.content)?,
            // This is how naga reports its limit on brackets.
            Err(error) if error.message().starts_with("internal") => return Err(nesting.problem(text)),
            _ => {}
        }
        let source = text.content.clone() + PROVIDED;
        let (module, info) = parse(text, &source)?;
        wgsl_limits::check_size(&module, text)?;
        let shade = check_contract(&module, text)?;
        let discards =
            |function: &naga::Function| statements(&function.body).any(|s| matches!(s, Statement::Kill));
        if let Some((handle, _)) = module.functions.iter().find(|(_, function)| discards(function)) {
            let start = module.functions.get_span(handle).to_range().unwrap_or_default().start;
            let at = start + source[start..].find("discard").unwrap_or_default();
            return Err(text
                .place_of(at)
                .problem("`discard` would cut through other layers; return an alpha of 0"));
        }
        let (signature, params) = (signature(&module, &info, shade), wgsl_params::find(&module, text)?);
        let mut names = crate::name::Names::default();
        let mut all = signature.inputs.iter().chain(params.iter().map(|param| &param.spec.name));
        if let Some(twice) = all.find(|name| names.add(name).is_none()) {
            return Err(text
                .place
                .problem(format!("two inputs or parameters are called `{twice}`, letter case aside")));
        }
        let packs = signature.pack(&params);
        let wrapped = source + &signature.wrapper(&params, &packs);
        let (mut whole, whole_info) = parse(text, &wrapped)?;
        prefix_names(&mut whole);
        let code =
            naga::back::wgsl::write_string(&whole, &whole_info, naga::back::wgsl::WriterFlags::empty())
                .map_err(|error| text.place.problem(error))?;
        // The rewritten code has brackets around every operation and every `else`.
        naga::front::wgsl::parse_str(&code).map_err(|_| nesting.problem(text))?;
        let params = params.into_iter().map(|param| param.spec).collect();
        Ok(Self { code, params, packs, signature })
    }
}
