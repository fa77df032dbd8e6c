//! The show that is being edited: its text, its file, and the copy from which unsaved work is recovered.

mod changes;
mod controllers;
mod edition;
mod outline;
mod start;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

pub use changes::{Addition, NewScene};
pub use controllers::Rewrite;
pub use edition::{Edition, Home, Script};
pub use outline::{Field, Outline, Thing, drives};
pub use start::Start;

use super::memory::{Memory, Unsaved};
use crate::media::MediaFile;
use crate::name::Names;
use crate::problem::{Error, Problem};
use crate::show::draft::{relative_to, replace_file};
use crate::show::{ShowText, text_of};

/// What has become of the file since it was last read or written.
pub enum Outside {
    Unchanged,
    Changed(Arc<str>),
}

pub struct Draft {
    pub edition: Rc<Edition>,
    /// What there is no need to save.
    clean: Arc<str>,
    /// What the file held when it was last read or written; `None` if there was no file.
    on_disk: Option<Arc<str>>,
    seen: Option<(SystemTime, u64)>,
    /// What has been written to other files, and goes only with the unsaved text.
    pub rewrites: Vec<Rewrite>,
    /// Whether its path is the user's choice.
    pub is_named: bool,
    pub memory: Memory,
}

fn read(path: &Path) -> Result<Arc<str>, Problem> {
    Ok(text_of(&MediaFile::on_disk(path)?)?.content.into())
}

fn first_message(error: Error) -> String {
    error.problems.into_iter().next().map_or_default(|problem| problem.message)
}

impl Draft {
    pub fn path(&self) -> &Path {
        &self.edition.script.path
    }

    pub fn text(&self) -> &Arc<str> {
        &self.edition.script.text
    }

    pub fn is_dirty(&self) -> bool {
        *self.text() != self.clean
    }

    /// Takes `text`, unless it is no show.
    pub fn replace(&mut self, text: Arc<str>) -> Result<(), Error> {
        self.edition = Edition::read(self.path(), text)?.into();
        Ok(())
    }

    /// Makes an edit, unless it would break the show or lose one of its files. The error says why.
    pub fn change(&mut self, write: impl FnOnce(&mut ShowText) -> Result<(), String>) -> Result<(), String> {
        let mut text = ShowText::new(self.text())?;
        write(&mut text)?;
        let new = Edition::read(self.path(), text.text().into()).map_err(first_message)?;
        let (before, after) = (&self.edition.document.left_out, &new.document.left_out);
        match after.iter().find(|new| before.iter().all(|old| old.message != new.message)) {
            Some(lost) => return Err(lost.message.clone()),
            None => self.edition = new.into(),
        }
        Ok(())
    }

    /// Brings the copy for recovery up to date.
    pub fn keep_safe(&self) -> Result<(), Problem> {
        let unsaved = || Unsaved {
            base: self.on_disk.as_deref().map(Into::into),
            text: self.text().to_string(),
            rewrites: self.rewrites.clone(),
        };
        self.memory.keep_unsaved(self.path(), self.is_dirty().then(unsaved).as_ref())
    }

    /// Takes up work that was never saved. If the file has changed since, that shows as a change from outside.
    pub fn recover(&mut self, unsaved: Unsaved) -> Result<(), Error> {
        self.replace(unsaved.text.into())?;
        (self.on_disk, self.seen) = (unsaved.base.map(Into::into), None);
        self.rewrites = unsaved.rewrites;
        Ok(())
    }

    fn compare(&self) -> Outside {
        let text = read(self.path()).ok().filter(|text| Some(text) != self.on_disk.as_ref());
        text.map_or(Outside::Unchanged, Outside::Changed)
    }

    /// Tells of each change once.
    pub fn look_outside(&mut self) -> Outside {
        let now = self.path().metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        if std::mem::replace(&mut self.seen, now) == now { Outside::Unchanged } else { self.compare() }
    }

    /// Notes that the file holds `text`, which the user now knows of.
    pub fn accept(&mut self, text: Arc<str>) {
        (self.on_disk, self.clean) = (Some(text.clone()), text);
    }

    /// Writes `text` to a new file beside the show, whose name has `word` in it.
    pub fn set_aside(&self, word: &str, text: &str) -> Result<PathBuf, Problem> {
        let names = (1..).map(|number| self.path().with_extension(format!("{word}-{number}.toml")));
        let path = names.into_iter().find(|path| !path.exists()).unwrap_or_default();
        write(&path, text).map(|()| path)
    }

    /// Writes the file, unless it has changed outside.
    pub fn save(&mut self) -> Result<Outside, Problem> {
        let outside = self.compare();
        if matches!(outside, Outside::Unchanged) {
            write(self.path(), self.text())?;
            self.accept(self.text().clone());
            self.rewrites.clear();
            self.memory.note_recent(self.path());
        }
        Ok(outside)
    }

    /// `text`, which was written for a show at `from`, as it must be for one at `to`. The demo's files are
    /// copied along.
    pub fn moved(&self, text: &str, from: &Path, to: &Path) -> Result<Arc<str>, Problem> {
        let [from, to] = [from, to].map(|path| path.parent().unwrap_or(Path::new("")));
        let (mut text, mut failure) = (ShowText::new(text).map_err(Problem::new)?, None);
        text.rewrite_paths(from, |path| match path.strip_prefix(self.memory.demo_folder()) {
            Ok(within) => {
                let copy = to.join(within);
                let same = || std::fs::read(&copy).ok() == std::fs::read(path).ok();
                if copy.exists() && !same() {
                    return relative_to(path, to);
                }
                let made = copy.parent().map_or(Ok(()), std::fs::create_dir_all);
                failure = failure.take().or(made.and_then(|()| std::fs::copy(path, &copy)).err());
                relative_to(&copy, to)
            }
            Err(_) => relative_to(path, to),
        });
        failure.map_or_else(|| Ok(text.text().into()), |error| Err(Problem::new(error)))
    }

    pub fn save_as(&mut self, path: &Path) -> Result<(), Error> {
        let edition = Edition::read(path, self.moved(self.text(), self.path(), path)?)?;
        write(path, &edition.script.text)?;
        self.memory.keep_unsaved(self.path(), None).ok();
        (self.edition, self.is_named) = (edition.into(), true);
        self.accept(self.text().clone());
        self.rewrites.clear();
        self.memory.note_recent(path);
        Ok(())
    }
}

fn write(path: &Path, text: &str) -> Result<(), Problem> {
    let is_read_only = path.metadata().is_ok_and(|file| file.permissions().readonly());
    let written = if is_read_only {
        Err(std::io::ErrorKind::PermissionDenied.into())
    } else {
        replace_file(path, text)
    };
    written.map_err(|error| Problem::new(format!("{} was not saved: {error}", path.display())))
}

/// A name made from `text` that none of `taken` has.
fn free_name<'a>(text: &str, taken: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = Names::default();
    taken.into_iter().for_each(|name| _ = names.add(name));
    names.add_derived(text)
}
