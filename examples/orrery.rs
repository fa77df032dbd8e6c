//! Builds a world in code, and edits it as it plays: moons come and go, and O moves one to another planet.

use throwlight::glam::{Vec2, Vec3};
use throwlight::{
    Color, DrawContext, Error, InitContext, InitError, Key, KeyEvent, Material, Motion, ObjectId, Pose,
    Problem, SceneElement, Shading, Show, UpdateContext, World, WorldHandle,
};

const COLORS: [&str; 4] = ["#ff9d66", "#6fd3ff", "#c9a2ff", "#ffe28a"];
const MOON_SECONDS: f64 = 8.0;

#[derive(Default)]
struct Orrery {
    world: WorldHandle,
    planets: Vec<ObjectId>,
    moons_made: usize,
    wants_move: bool,
}

/// Adds an arm that turns about `parent`, and on its end a body. Gives the arm and its end.
fn add_orbit(world: &mut World, parent: ObjectId, radius: f32, size: f32) -> Result<[ObjectId; 2], Problem> {
    let turning =
        Pose { rotation: Vec3::Y * radius * 137.0, spin: Vec3::Y * 70.0 / radius, ..Pose::default() };
    let arm = world.add(parent, "arm", turning)?;
    let end = world.add(arm, "end", Pose::at(Vec3::X * radius))?;
    let body = world.create(end, "body", "sphere")?;
    world.pose_mut(body)?.scale = Vec3::splat(size);
    Ok([arm, end])
}

impl Orrery {
    fn add_moon(&mut self, world: &mut World, born: f64) -> Result<(), Problem> {
        let planet = self.planets[self.moons_made % self.planets.len()];
        let [arm, _] = add_orbit(world, planet, 0.55 + (self.moons_made % 3) as f32 * 0.12, 0.14)?;
        self.moons_made += 1;
        world.set_hook(arm, move |world, arm, time| {
            let age = (time.seconds - born) / MOON_SECONDS;
            let size = (age * std::f64::consts::PI).sin().sqrt() as f32;
            // Its own id is good for as long as its hook runs.
            let _ = if (0.0..1.0).contains(&age) { world.set(arm, "scale", size) } else { world.delete(arm) };
        })
    }

    fn edit(&mut self, world: &mut World, seconds: f64) -> Result<(), Problem> {
        if seconds >= self.moons_made as f64 * 0.7 {
            self.add_moon(world, seconds)?;
        }
        if let Some(moon) =
            world.child(self.planets[0], "arm")?.filter(|_| std::mem::take(&mut self.wants_move))
        {
            world.attach(moon, self.planets[3])?;
        }
        Ok(())
    }
}

impl SceneElement for Orrery {
    fn init(&mut self, context: &mut InitContext<'_>) -> Result<(), InitError> {
        let mut world = World::new(context.resources);
        let (root, view) = (world.root(), world.view_mut());
        (view.orbit, view.ambient) = (Vec2::new(0.0, 24.0), Color::rgb(0.12, 0.13, 0.2));
        let mut glow = Material::default();
        (glow.shading, glow.color) = (Shading::Unlit, Color::rgb(1.0, 0.9, 0.7));
        world.set_material("glow", glow)?;
        let sun = world.create(root, "sun", "sphere")?;
        world.set(sun, "material", "glow")?;
        let light = world.create(root, "light", "point")?;
        world.set(light, "reach", 4.5)?;
        world.set(light, "shadows", false)?;
        self.planets.clear();
        for (color, radius) in COLORS.into_iter().zip([1.6, 2.8, 4.0, 5.2]) {
            let [_, planet] = add_orbit(&mut world, root, radius, 0.6)?;
            world.set(world.child(planet, "body")?.ok_or("it was just added")?, "color", color)?;
            self.planets.push(planet);
        }
        self.world = context.add_world("sky", world)?;
        Ok(())
    }

    fn start(&mut self) {
        self.moons_made = 0;
    }

    fn update(&mut self, context: &mut UpdateContext<'_>) -> Motion {
        let seconds = context.time.seconds;
        if let Some(Err(problem)) = context.world(self.world).map(|world| self.edit(world, seconds)) {
            eprintln!("{problem}");
        }
        Motion::Moving
    }

    fn key(&mut self, event: KeyEvent) {
        self.wants_move |= event == KeyEvent { key: Key::Character('o'), is_pressed: true };
    }

    fn draw(&mut self, context: &mut DrawContext<'_>) {
        context.draw_world(self.world, Color::BLACK);
    }
}

fn main() -> Result<std::process::ExitCode, Error> {
    Ok(throwlight::play(Show::new().with_scene("orrery", Orrery::default())?))
}
