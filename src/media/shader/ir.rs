//! Validates and walks naga's form of a shader.

use naga::{Module, Statement};

pub fn validate(module: &Module) -> Result<naga::valid::ModuleInfo, (String, Option<naga::Span>)> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    validator
        .validate(module)
        .map_err(|error| (causes(error.as_inner()), error.spans().last().map(|(span, _)| *span)))
}

pub fn causes(error: &dyn std::error::Error) -> String {
    let causes: Vec<String> =
        std::iter::successors(Some(error), |e| e.source()).map(|e| e.to_string()).collect();
    causes.join(": ")
}

/// Every statement in `block`, however deep, in no particular order.
pub fn statements(block: &naga::Block) -> impl Iterator<Item = &Statement> {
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
