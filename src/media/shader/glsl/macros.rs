//! Refuses macros that expand without bound, since the compiler has no limit of its own.
//!
//! It does the expansion once, on a budget. Conditions are not worked out: every branch counts, and a macro
//! that several branches define stands for all of those definitions.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::spirv::Failure;
use super::tokens::{self, Token};
use crate::media::shader::limits::Nesting;

const MOST_TOKENS: usize = 2_000_000;
const MOST_NESTED_CALLS: usize = 100;
const MOST_CHAINED: usize = 2000;

type Word = Rc<str>;

struct Definition {
    /// `None` if it takes no brackets.
    parameters: Option<Vec<Word>>,
    body: Vec<Word>,
    /// Where it stands in the source.
    offset: usize,
}

enum Waiting {
    Word(Word),
    /// From here on the macro of this name may be expanded again.
    End(Word),
}

#[derive(Default)]
struct Expander {
    macros: HashMap<Word, Vec<Rc<Definition>>>,
    busy: HashSet<Word>,
    spent: usize,
}

fn words(tokens: &[Token<'_>]) -> Vec<Word> {
    tokens.iter().map(|token| token.text.as_ref().into()).collect()
}

impl Expander {
    fn spend(&mut self, tokens: usize) -> Result<(), String> {
        self.spent += tokens;
        let refusal = || format!("macros expand past the limit of {MOST_TOKENS} tokens");
        (self.spent <= MOST_TOKENS).ok_or_else(refusal)
    }

    /// Takes the arguments of a call off `waiting`, if one follows.
    fn arguments(&mut self, waiting: &mut Vec<Waiting>) -> Option<Vec<Vec<Word>>> {
        let (mut arguments, mut depth) = (Vec::<Vec<Word>>::new(), 0);
        while let Some(next) = waiting.pop() {
            self.spent += 1;
            let word = match next {
                Waiting::Word(word) => word,
                Waiting::End(name) => {
                    self.busy.remove(&name);
                    continue;
                }
            };
            let before = depth;
            depth += i32::from(&*word == "(") - i32::from(&*word == ")");
            match (before, &*word) {
                (0, "(") | (1, ",") => arguments.push(Vec::new()),
                (0, _) => {
                    waiting.push(Waiting::Word(word));
                    break;
                }
                (1, ")") => break,
                _ => arguments.last_mut()?.push(word),
            }
        }
        Some(arguments).filter(|arguments| !arguments.is_empty())
    }

    /// Appends the body, with each argument as it was written and as it expands.
    fn substitute(
        &mut self,
        Definition { parameters, body, .. }: &Definition,
        arguments: &[[Vec<Word>; 2]],
        result: &mut Vec<Word>,
    ) -> Result<(), String> {
        let is_hash = |at: usize| body.get(at).is_some_and(|word| &**word == "#");
        self.spend(1 + body.len() * (1 + parameters.as_ref().map_or(0, Vec::len) / 16))?;
        for (at, word) in body.iter().enumerate().filter(|(at, _)| !is_hash(*at)) {
            let is_glued = is_hash(at.wrapping_sub(1));
            let given = parameters.iter().flatten().zip(arguments).find(|(name, _)| *name == word);
            let mut part = match given {
                Some((_, [written, _])) if is_glued || is_hash(at + 1) => written.as_slice(),
                Some((_, [_, expanded])) => expanded,
                None => std::slice::from_ref(word),
            };
            self.spend(given.map_or(0, |_| part.len()))?;
            if let (true, Some(last), Some((first, rest))) = (is_glued, result.last_mut(), part.split_first())
            {
                (*last, part) = (format!("{last}{first}").into(), rest);
                self.spend(last.len())?;
            }
            result.extend_from_slice(part);
        }
        Ok(())
    }

    /// `read` counts the words of `input` that it has got to.
    fn expand(&mut self, input: &[Word], depth: usize, read: &mut usize) -> Result<Vec<Word>, String> {
        if depth > MOST_NESTED_CALLS {
            return Err(format!(
                "macros are called within each other past the limit of {MOST_NESTED_CALLS} levels"
            ));
        }
        let mut waiting: Vec<_> = input.iter().rev().cloned().map(Waiting::Word).collect();
        let mut output = Vec::new();
        while let Some(next) = waiting.pop() {
            *read = (*read).max(input.len().saturating_sub(waiting.len()));
            let word = match next {
                Waiting::Word(word) => word,
                Waiting::End(name) => {
                    self.busy.remove(&name);
                    continue;
                }
            };
            let mut definitions =
                self.macros.get(&word).filter(|_| !self.busy.contains(&word)).cloned().unwrap_or_default();
            self.spend(definitions.len())?;
            let takes_any = definitions.iter().any(|definition| definition.parameters.is_some());
            let given = if takes_any { self.arguments(&mut waiting) } else { None };
            definitions.retain(|definition| definition.parameters.is_none() || given.is_some());
            if definitions.is_empty() {
                // A long word costs the compiler more than a short one.
                self.spend(word.len() / 16)?;
                output.push(word);
                continue;
            }
            let both = |written: Vec<Word>| {
                self.expand(&written, depth + 1, &mut 0).map(|expanded| [written, expanded])
            };
            let arguments = given.into_iter().flatten().map(both).collect::<Result<Vec<_>, String>>()?;
            let mut result = Vec::new();
            definitions
                .iter()
                .try_for_each(|definition| self.substitute(definition, &arguments, &mut result))?;
            self.busy.insert(word.clone());
            waiting.push(Waiting::End(word));
            waiting.extend(result.into_iter().rev().map(Waiting::Word));
        }
        Ok(output)
    }

    /// Forgets the definitions of `name` that were made since `branch` began, as only those are surely gone.
    fn undefine(&mut self, name: &str, branch: usize) -> &mut Vec<Rc<Definition>> {
        let definitions = self.macros.entry(name.into()).or_default();
        definitions.truncate(definitions.partition_point(|definition| definition.offset < branch));
        definitions
    }
}

fn definition(name: &Token<'_>, rest: &[Token<'_>]) -> Definition {
    let is_called =
        rest.first().is_some_and(|next| next.text == "(" && next.space.replace("\\\n", "").is_empty());
    let close = rest.iter().position(|token| token.text == ")").filter(|_| is_called);
    let names = |close| words(&rest[1..close]).into_iter().step_by(2).collect();
    Definition {
        parameters: close.map(names),
        body: words(&rest[close.map_or(0, |close| close + 1)..]),
        offset: name.offset,
    }
}

pub fn check(glsl: &str) -> Result<(), Failure> {
    let tokens = tokens::split(glsl);
    let starts_line = |token: &Token<'_>| token.space.replace("\\\n", "").contains('\n');
    let (mut expander, mut branches) = (Expander::default(), vec![0]);
    // What the last `#line` has said, and where.
    let (mut part, mut first_line, mut since) = (0, 1, 0);
    // A statement at a time, so that a fault has its line.
    let mut brackets = 0;
    let belong_together = |a: &Token<'_>, b: &Token<'_>| {
        brackets += i32::from(!a.is_directive) * (i32::from(a.text == "(") - i32::from(a.text == ")"));
        match (a.is_directive, b.is_directive) {
            (true, true) => !starts_line(b),
            (false, false) => brackets > 0 || a.text != ";",
            _ => false,
        }
    };
    for run in tokens.chunk_by(belong_together) {
        let word = |at: usize| run.get(at).filter(|_| run[0].is_directive).map_or("", |token| &*token.text);
        let branch = branches[branches.len() - 1];
        match word(1) {
            "define" if run.len() > 2 => {
                expander.undefine(word(2), branch).push(definition(&run[2], &run[3..]).into())
            }
            "undef" => _ = expander.undefine(word(2), branch),
            "if" | "ifdef" | "ifndef" => branches.push(run[0].offset),
            "elif" | "else" | "endif" if branches.len() > 1 => {
                branches.pop();
                branches.extend((word(1) != "endif").then_some(run[0].offset));
            }
            "line" if let (Ok(line), Ok(number)) = (word(2).parse::<u32>(), word(3).parse()) => {
                (part, first_line, since) = (number, line as usize, run[0].offset);
            }
            _ => {}
        }
        if run[0].is_directive && !["if", "elif", "line"].contains(&word(1)) {
            continue;
        }
        let mut read = 0;
        let outcome = expander.expand(&words(run), 0, &mut read).and_then(|expanded| {
            let refusal = || {
                format!("macros expand to more than the limit of {MOST_CHAINED} chained or nested operations")
            };
            (Nesting::of(&expanded.join(" ")).depth <= MOST_CHAINED).ok_or_else(refusal)
        });
        if let Err(message) = outcome {
            let lines = glsl[since..run[read.saturating_sub(1)].offset].matches('\n').count();
            return Err(Failure::At { part, line: (first_line + lines).saturating_sub(1), message });
        }
    }
    Ok(())
}
