//! Five scenes of one random colour each. Space goes to the next, Return to a random one.

use throwlight::{Color, DrawContext, Error, SceneElement, Show};

struct Wash(Color);

impl SceneElement for Wash {
    fn draw(&mut self, context: &mut DrawContext<'_>) {
        context.clear(self.0);
    }
}

fn main() -> Result<std::process::ExitCode, Error> {
    let mut show = Show::new();
    for number in 1..=5 {
        let color = Color::rgb(fastrand::f32(), fastrand::f32(), fastrand::f32());
        show = show.with_scene(&format!("color-{number}"), Wash(color))?;
    }
    Ok(throwlight::play(show))
}
