//! A layer whose pictures come from outside the graph: a clip, a live input, text or a drawing.

use std::sync::{Arc, Mutex, MutexGuard};

use glam::UVec2;

use super::artwork::Artwork;
use super::planes::Planes;
use crate::attribute::NodeView;
use crate::gpu::{Recorder, Resources, Texture};
use crate::media::clip::{Coding, Format, Layout, Matrix, Picture};
use crate::playback::{LiveInput, Player, Screen, Screens, locked};
use crate::problem::Problem;
use crate::show::{LayerType, Supply};

pub enum Supplier {
    Clip(Box<Player>),
    /// With what shows until there is a signal.
    Live(Arc<LiveInput>, Arc<Picture>),
    Artwork(Box<Artwork>),
}

/// What copies of a layer must not hold on to by themselves.
pub struct Running {
    pub supplier: Supplier,
    pub screen: Option<Arc<Screen>>,
}

#[derive(Clone)]
pub struct Supplied {
    pub format: Arc<Format>,
    /// One for each plane. While it does not play, they hold some other picture.
    pub textures: Arc<[Texture]>,
    pub is_live: bool,
    /// Whether new pictures come by themselves.
    pub is_restless: bool,
    screens: Arc<Screens>,
    /// Only the frame thread locks it.
    running: Arc<Mutex<Running>>,
}

/// Black, in the shape of the canvas.
fn no_signal(canvas: UVec2) -> Arc<Picture> {
    let coding = Coding { matrix: Matrix::Bt709, is_full_range: true, bits: 8 };
    let plain = Format::plain(UVec2::new(1, canvas.y), Layout::Yuv(coding), false);
    let planes = vec![vec![0; canvas.y as usize], vec![128; 2 * canvas.y as usize]];
    Picture::new(&Arc::new(Format { pixel_aspect: canvas.x.into(), ..plain }), planes)
}

impl Supplied {
    pub fn load(
        supply: &Supply,
        node: NodeView<'_>,
        resources: &Resources,
        canvas: UVec2,
    ) -> Result<Self, Problem> {
        let supplier = match supply {
            Supply::Clip(file) => {
                Supplier::Clip(Player::load(file, LayerType::read_own(node), resources)?.into())
            }
            Supply::Live(name) => Supplier::Live(LiveInput::for_layer(name, resources), no_signal(canvas)),
            Supply::Svg(file) => Supplier::Artwork(Artwork::of_svg(file, node, resources, canvas)?.into()),
            Supply::Text(base) => Supplier::Artwork(Artwork::of_text(base, node, resources, canvas)?.into()),
        };
        let screens = Screens::shared(resources);
        let waiting = |picture: &Picture| (picture.format.clone(), screens.reserve(&picture.format, 0));
        let (format, textures) = match &supplier {
            Supplier::Clip(player) => waiting(player.picture()),
            Supplier::Live(_, blank) => waiting(blank),
            Supplier::Artwork(artwork) => Self::of_texture(&artwork.texture),
        };
        let (is_live, is_restless) =
            (matches!(supplier, Supplier::Live(..)), !matches!(supplier, Supplier::Artwork(_)));
        let running = Arc::new(Mutex::new(Running { supplier, screen: None }));
        Ok(Self { format, textures, is_live, is_restless, screens, running })
    }

    fn of_texture(texture: &Texture) -> (Arc<Format>, Arc<[Texture]>) {
        (Arc::new(Format::plain(texture.size, Layout::Rgba, !texture.is_opaque)), [texture.clone()].into())
    }

    pub fn running(&self) -> MutexGuard<'_, Running> {
        locked(&self.running)
    }

    pub fn kernel(&self) -> Planes {
        Planes::of(&self.format, self.is_live)
    }

    /// Says whether that is new.
    pub fn show_picture(&mut self, picture: &Arc<Picture>) -> bool {
        let screen = &mut locked(&self.running).screen;
        let is_new = !screen.as_ref().is_some_and(|screen| screen.holds(picture));
        if is_new {
            let new = self.screens.show(picture, screen.take());
            (self.format, self.textures) = (picture.format.clone(), screen.insert(new).textures.clone());
        }
        is_new
    }

    pub fn show_texture(&mut self, texture: &Texture) {
        (self.format, self.textures) = Self::of_texture(texture);
    }

    pub fn upload(&self, recorder: &mut Recorder) {
        self.running().screen.iter().for_each(|screen| screen.upload(recorder));
    }
}
