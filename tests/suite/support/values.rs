//! Small shows whose values matter and whose pictures do not.

use serde_json::Value;
use throwlight::Show;

use super::{Folder, Rig};

/// A show with the one scene `s`, whose table goes on with `body`.
pub fn one_scene(body: &str) -> String {
    format!("size = [8, 8]\n[[scene]]\nname = 's'\n{body}\n")
}

/// A node of the scene above it. `keys` are parted by `;`.
pub fn node(name: &str, of_type: &str, keys: &str) -> String {
    format!("[[scene.node]]\nname = '{name}'\ntype = '{of_type}'\n{}\n", keys.replace(';', "\n"))
}

pub fn top_node(name: &str, of_type: &str, keys: &str) -> String {
    node(name, of_type, keys).replace("scene.node", "node")
}

pub fn solid(name: &str, keys: &str) -> String {
    node(name, "solid", keys).replace("scene.node", "scene.layer")
}

/// Each fault of a show file, as `line: message`.
#[track_caller]
pub fn faults_of(show: &str) -> Vec<String> {
    let error = Show::new().with_file(Folder::with_show(show).path("")).err().expect("the show was accepted");
    let line = |problem: &throwlight::Problem| problem.place.as_ref().and_then(|place| place.line).unwrap();
    error.problems.iter().map(|problem| format!("{}: {}", line(problem), problem.message)).collect()
}

/// Every number in a value, with switches as 0 and 1.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        other => vec![other.as_f64().or(other.as_bool().map(f64::from)).expect("it is not a number")],
    }
}

#[track_caller]
pub fn assert_numbers(what: &str, found: &[f64], expected: &[f64]) {
    let is_near =
        |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-5 * expected.abs().max(1.0);
    let is_same = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
    assert!(is_same, "{what}: found {found:?}, expected {expected:?}");
}

impl Rig {
    #[track_caller]
    pub fn of_scene(parts: &[String]) -> Self {
        Self::of_text(&one_scene(&parts.concat()))
    }

    /// The numbers at a path in the scene that plays.
    #[track_caller]
    pub fn numbers(&self, path: &str) -> Vec<f64> {
        numbers(&self.read(&format!("/active/{path}")))
    }

    /// Plays a frame for each of `commands`, which may be empty, and gives the numbers at `path` in each.
    #[track_caller]
    pub fn course(&mut self, path: &str, commands: &[&str]) -> Vec<f64> {
        let mut all = Vec::new();
        for line in commands {
            self.step(&line.split(';').filter(|command| !command.is_empty()).collect::<Vec<_>>());
            all.extend(self.numbers(path));
        }
        all
    }
}
