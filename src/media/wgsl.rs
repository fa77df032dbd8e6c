//! Users' WGSL, checked and rewritten so that it can share a module with other layers.

use naga::{AddressSpace, Expression, Module, Statement};

use super::wgsl_limits::{self, Nesting};
use super::{MediaFile, Text, wgsl_params};
use crate::attribute::Schema;
use crate::problem::Problem;

const MOST_MEGABYTES: u64 = 1;
/// Declared after the author's text, which so keeps its line numbers.
const PROVIDED: &str = "\nvar<private> time: f32;\nvar<private> resolution: vec2f;\n";
const CONTRACT: &str = "fn shade(uv: vec2f) -> vec4f";

/// A shader file that compiles.
#[derive(Debug)]
pub struct Shader {
    /// Every name in it starts with `PREFIX`. Its function `main` takes a coordinate, a `vec4f` of
    /// resolution and time, and a `vec4f` for each parameter, and returns what `shade` does.
    pub code: String,
    pub params: Schema,
    pub uses_time: bool,
    /// Whether every `return` gives an alpha of 1.
    pub is_opaque: bool,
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
    let shade = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some("shade"));
    let Some((handle, shade)) = shade.filter(|_| module.entry_points.is_empty()) else {
        return Err(text
            .place
            .problem(format!("a shader has `{CONTRACT}`, and no @vertex or @fragment function")));
    };
    let is_vector =
        |ty, size| module.types[ty].inner == naga::TypeInner::Vector { size, scalar: naga::Scalar::F32 };
    match (shade.arguments.as_slice(), &shade.result) {
        ([uv], Some(color))
            if is_vector(uv.ty, naga::VectorSize::Bi) && is_vector(color.ty, naga::VectorSize::Quad) =>
        {
            Ok(handle)
        }
        _ => Err(at(module.functions.get_span(handle)).problem(format!("expected `{CONTRACT}`"))),
    }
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

fn is_opaque(shade: &naga::Function) -> bool {
    let ends_in_one = |color| match &shade.expressions[color] {
        Expression::Compose { components, .. } => components.last().is_some_and(|alpha| {
            matches!(shade.expressions[*alpha], Expression::Literal(naga::Literal::F32(1.0)))
        }),
        _ => false,
    };
    !statements(&shade.body).any(
        |statement| matches!(statement, Statement::Return { value: Some(color) } if !ends_in_one(*color)),
    )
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
        let uses_time = module.global_variables.iter().any(|(handle, variable)| {
            variable.name.as_deref() == Some("time") && !info[shade][handle].is_empty()
        });
        let params = wgsl_params::find(&module, text)?;

        let (mut arguments, mut assignments) = (String::new(), String::new());
        for (index, param) in params.iter().enumerate() {
            let slot = format!("throwlight_{index}");
            arguments += &format!(", {slot}: vec4<f32>");
            assignments += &format!("{} = {};", param.spec.name, param.conversion.replace("slot", &slot));
        }
        let wrapped = format!(
            "{source}fn throwlight_main(throwlight_uv: vec2<f32>, throwlight_frame: vec4<f32>{arguments}) -> vec4<f32> {{
                resolution = throwlight_frame.xy; time = throwlight_frame.z; {assignments}
                return shade(throwlight_uv);
            }}"
        );
        let (mut whole, whole_info) = parse(text, &wrapped)?;
        prefix_names(&mut whole);
        let code =
            naga::back::wgsl::write_string(&whole, &whole_info, naga::back::wgsl::WriterFlags::empty())
                .map_err(|error| text.place.problem(error))?;
        // The rewritten code has brackets around every operation and every `else`.
        naga::front::wgsl::parse_str(&code).map_err(|_| nesting.problem(text))?;
        let params = params.into_iter().map(|param| param.spec).collect();
        Ok(Self { code, params, uses_time, is_opaque: is_opaque(&module.functions[shade]) })
    }
}
