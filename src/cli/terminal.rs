//! Results go to standard output; messages and progress go to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::control::is_interrupted;
use crate::problem::{Error, Problem};
use crate::scene::Progress;

pub fn message(level: &str, text: &impl Display) {
    // A closed terminal must not stop a show.
    writeln!(std::io::stderr(), "{level}: {text}").ok();
}

/// Prints a line. Says whether anyone is still reading.
pub fn result(line: impl Display) -> Result<bool, Error> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Problem::new(format!("cannot print: {error}")).into())
        }
        written => Ok(written.is_ok()),
    }
}

/// Shown only on a terminal, and gone when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(verb: &'static str) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:30} {percent:>3}% {wide_msg}")
            .expect("the template is valid");
        Self(
            ProgressBar::no_length()
                .with_style(style)
                .with_prefix(verb)
                .with_finish(ProgressFinish::AndClear),
        )
    }
}

impl Progress for Bar {
    fn step(&self, what: &str, total: usize) {
        self.0.update(|state| state.set_len(total as u64));
        self.0.set_message(what.to_owned());
        self.0.inc(1);
    }

    fn is_cancelled(&self) -> bool {
        is_interrupted()
    }
}
