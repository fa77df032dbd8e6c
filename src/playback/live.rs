//! A camera or a stream, by the name that the venue gives it. It is opened again whenever it is lost.

use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::Screens;
use crate::faults::locked;
use crate::gpu::Resources;
use crate::media::clip::{Picture, Receiver, Signal};
use crate::name;
use crate::problem::Problem;
use crate::show::VenueInput;

const RETRY: Duration = Duration::from_secs(1);
/// It is decoded for this long after a layer last looked.
const LINGER: Duration = Duration::from_secs(1);
/// How long a render waits for the first picture.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
struct State {
    signal: Option<Signal>,
    /// How many layers show it.
    layers: usize,
    is_running: bool,
    picture: Option<Arc<Picture>>,
    /// The same before it was staged, which any device can show.
    plain: Option<Arc<Picture>>,
    watched_at: Option<Instant>,
    /// Why there is no signal, until that is reported.
    fault: Option<String>,
    is_lost: bool,
}

impl State {
    fn wanted(&self) -> Option<&Signal> {
        self.signal.as_ref().filter(|_| self.layers > 0)
    }
}

pub struct LiveInput {
    name: String,
    screens: Arc<Screens>,
    state: Mutex<State>,
    changed: Condvar,
}

/// A layer's hold on an input, which is open only while it has any.
pub struct Viewer(Arc<LiveInput>);

impl Viewer {
    pub fn new(name: &str, resources: &Resources) -> Self {
        let input = LiveInput::named(name, resources);
        input.edit(|state| state.layers += 1);
        Self(input)
    }

    pub fn input(&self) -> &LiveInput {
        &self.0
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        locked(&self.0.state).layers -= 1;
    }
}

/// Every input that the venue or a layer has named.
#[derive(Default)]
struct Inputs(Mutex<Vec<Arc<LiveInput>>>);

impl Inputs {
    fn shared(resources: &Resources) -> Arc<Self> {
        resources.get_or_make("", || Ok(Self::default())).expect("making it cannot fail")
    }
}

/// A show's inputs, for an engine on another device, since a camera or a port can be opened only once.
#[cfg(feature = "console")]
#[derive(Clone, Default)]
pub struct InputTap(Weak<Inputs>);

#[cfg(feature = "console")]
impl InputTap {
    pub fn of(resources: &Resources) -> Self {
        Self(Arc::downgrade(&Inputs::shared(resources)))
    }

    /// Gives the inputs of `resources` the newest pictures.
    pub fn relay_to(&self, resources: &Resources) {
        let sources = self.0.upgrade().map_or_default(|inputs| locked(&inputs.0).clone());
        for source in sources {
            let own = LiveInput::named(&source.name, resources);
            if locked(&own.state).layers > 0 {
                source.watch(false);
                let picture = locked(&source.state).plain.clone();
                picture.into_iter().for_each(|picture| own.publish(picture));
            }
        }
    }
}

impl LiveInput {
    fn named(name: &str, resources: &Resources) -> Arc<Self> {
        let (inputs, screens) = (Inputs::shared(resources), Screens::shared(resources));
        let mut inputs = locked(&inputs.0);
        let known = inputs.iter().find(|input| name::fold(&input.name) == name::fold(name)).cloned();
        let new = Self { name: name.into(), screens, state: Mutex::default(), changed: Condvar::new() };
        known.unwrap_or_else(|| inputs.push_mut(Arc::new(new)).clone())
    }

    /// Says where each input is. Only those that a layer shows are opened.
    pub fn connect(venue: &[VenueInput], resources: &Resources) {
        venue.iter().for_each(|input| drop(Self::named(&input.name, resources)));
        for input in locked(&Inputs::shared(resources).0).iter() {
            let listed = venue.iter().find(|listed| name::fold(&listed.name) == name::fold(&input.name));
            input.edit(|state| state.signal = listed.map(|listed| listed.signal.clone()));
        }
    }

    fn edit(self: &Arc<Self>, edit: impl FnOnce(&mut State)) {
        let mut state = locked(&self.state);
        edit(&mut state);
        if state.wanted().is_some() && !state.is_running {
            let input = Arc::downgrade(self);
            state.is_running =
                std::thread::Builder::new().name("input".into()).spawn(move || run(&input)).is_ok();
        }
    }

    fn lose(&self, state: &mut State, why: String) {
        if !std::mem::replace(&mut state.is_lost, true) {
            state.fault = Some(why);
        }
        self.changed.notify_all();
    }

    /// The newest picture. With `waits` it is given some time to have one.
    pub fn watch(&self, waits: bool) -> Option<Arc<Picture>> {
        let mut state = locked(&self.state);
        // An input that is waited for counts as watched all the while.
        state.watched_at = Some(Instant::now() + if waits { PATIENCE } else { Duration::ZERO });
        if state.signal.is_none() {
            self.lose(&mut state, "the venue file has no [[input]] of this name".into());
        }
        let is_awaited = |state: &mut State| waits && state.picture.is_none() && !state.is_lost;
        let waited = self.changed.wait_timeout_while(state, PATIENCE, is_awaited);
        let (mut state, outcome) = waited.unwrap_or_else(PoisonError::into_inner);
        if outcome.timed_out() {
            self.lose(&mut state, "it sends no picture".into());
        }
        state.picture.clone()
    }

    /// Once for each time that the signal is lost.
    pub fn take_fault(&self) -> Option<Problem> {
        locked(&self.state).fault.take().map(|why| Problem::new(format!("input `{}`: {why}", self.name)))
    }

    fn publish(&self, picture: Arc<Picture>) {
        let state = locked(&self.state);
        let (layers, is_new) =
            (state.layers, state.picture.as_ref().is_none_or(|old| old.format != picture.format));
        drop(state);
        if is_new {
            self.screens.reserve(&picture.format, layers.min(2));
        }
        let mut state = locked(&self.state);
        (state.picture, state.is_lost) = (Some(picture), false);
        self.changed.notify_all();
    }
}

/// Receives until the signal is lost or no longer wanted.
fn receive(input: &Weak<LiveInput>, signal: &Signal) -> Result<(), String> {
    let (weak, own) = (input.clone(), signal.clone());
    let wanted = move || weak.upgrade().filter(|input| locked(&input.state).wanted() == Some(&own));
    let is_wanted = wanted.clone();
    let mut receiver = Receiver::open(signal, move || is_wanted().is_none())?;
    let is_watched = |input: Arc<LiveInput>| {
        let state = locked(&input.state);
        state.picture.is_none() || state.watched_at.is_some_and(|at| at.elapsed() < LINGER)
    };
    let Some(mut staging) = wanted().map(|input| input.screens.stagings.make()) else { return Ok(()) };
    while let Some(is_watched) = wanted().map(is_watched) {
        if let Some((picture, input)) = receiver.receive(is_watched)?.zip(wanted()) {
            locked(&input.state).plain = Some(picture.clone());
            input.publish(staging.stage(&picture).unwrap_or(picture));
        }
    }
    Ok(())
}

fn run(input: &Weak<LiveInput>) {
    while let Some(signal) = input.upgrade().map(|input| locked(&input.state).wanted().cloned()) {
        let lost = signal.as_ref().and_then(|signal| receive(input, signal).err());
        if let Some((why, input)) = lost.zip(input.upgrade()) {
            let mut state = locked(&input.state);
            if state.wanted() == signal.as_ref() {
                input.lose(&mut state, format!("{why}; it is tried again every second"));
            }
        }
        std::thread::sleep(RETRY);
    }
}
