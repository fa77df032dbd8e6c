//! What every scene of a show shares.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Cache, Gpu, Texture};
use crate::media::{Image, MediaFile};
use crate::problem::Problem;

/// The shared resource cache: a file loads once, whichever scene or spelling of its path asks.
pub struct Resources {
    gpu: Gpu,
    cache: Cache<(TypeId, PathBuf), Arc<dyn Any + Send + Sync>>,
    warnings: Mutex<Vec<Problem>>,
}

impl Resources {
    /// An empty cache on this device.
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), cache: Cache::default(), warnings: Mutex::default() }
    }

    /// The device that everything here lives on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The `T` called `name`. Only the first call for it runs `make`.
    pub fn get_or_make<T: Any + Send + Sync>(
        &self,
        name: impl Into<PathBuf>,
        make: impl FnOnce() -> Result<T, Problem>,
    ) -> Result<Arc<T>, Problem> {
        let shared = self.cache.get((TypeId::of::<T>(), name.into()), || Ok(Arc::new(make()?)))?;
        Ok(shared.downcast().expect("the key holds the type"))
    }

    /// How many distinct `T`s have been made.
    pub fn count<T: Any>(&self) -> usize {
        self.cache.count(|(of_type, _)| *of_type == TypeId::of::<T>())
    }

    /// An image file, upright and with mipmaps.
    pub fn image(&self, path: impl AsRef<Path>) -> Result<Arc<Texture>, Problem> {
        self.image_from(&MediaFile::on_disk(path.as_ref())?)
    }

    pub(crate) fn image_from(&self, file: &MediaFile) -> Result<Arc<Texture>, Problem> {
        self.get_or_make(file.identity(), || {
            Texture::upload(&self.gpu, Image::load(file)?).map_err(|problem| problem.seen_from(&file.place()))
        })
    }

    /// Whether the show reads the image at `path`.
    pub(crate) fn reads_image(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.cache.contains(&(TypeId::of::<Texture>(), path)))
    }

    /// Notes something that a resource has to do without.
    pub(crate) fn warn(&self, problem: Problem) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(problem);
    }

    pub(crate) fn take_warnings(&self) -> Vec<Problem> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
