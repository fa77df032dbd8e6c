//! The corner pin, from the venue file to the output's pixels.

use throwlight::glam::DVec2;

use crate::support::*;

const CARD: &str = "size = [128, 128]\n[[scene]]\n[[scene.layer]]\nsource = 'card.png'\n";

fn card_in(venue: &str) -> Folder {
    let folder = Folder::with_show(CARD);
    folder.write_image("card.png", &quarters(128, 128));
    folder.write("venue.toml", format!("[[output]]\nname = 'wall'\n{venue}"));
    folder
}

/// Where the line through `a` and `b` meets the one through `c` and `d`.
fn meeting(a: DVec2, b: DVec2, c: DVec2, d: DVec2) -> DVec2 {
    a + (b - a) * (c - a).perp_dot(d - c) / (b - a).perp_dot(d - c)
}

#[test]
fn the_pin_is_perspective_correct() {
    let corners = [[0.3, 0.1], [0.75, 0.25], [0.95, 0.8], [0.05, 0.95]];
    // One output is drawn on directly, and the larger one from the canvas.
    for side in [128.0, 320.0] {
        let folder = card_in(&format!("size = [{side}, {side}]\ncorners = {corners:?}"));
        // By ruler alone: the card's middle lines run from where the diagonals cross to the vanishing points.
        let [a, b, c, d] = corners.map(|corner| DVec2::from(corner) * side);
        let (middle, across, down) = (meeting(a, c, b, d), meeting(a, b, d, c), meeting(a, d, b, c));
        let color_at = |x: f64, y: f64| {
            let is_beside = |from: DVec2, to: DVec2, other: DVec2| {
                (to - from).perp_dot(DVec2::new(x, y) - from) * (to - from).perp_dot(other - from) > 0.0
            };
            let is_inside =
                [(a, b), (b, c), (c, d), (d, a)].iter().all(|(from, to)| is_beside(*from, *to, middle));
            let (is_right, is_low) = (is_beside(middle, down, c), is_beside(middle, across, c));
            if is_inside { quarter_at(is_right.into(), is_low.into()) } else { BLACK }
        };
        let picture = folder.render(". --output wall");
        assert_pixels("pinned", &picture, 1, |x, y| away_from_edges(x, y, side / 64.0, color_at));
    }
}

#[test]
fn with_no_pin_the_canvas_is_fitted_and_without_output_the_venue_is_left_out() {
    let (folder, card) = (card_in("size = [200, 128]"), quarters(128, 128));
    let fitted = |x: u32, y| x.checked_sub(36).and_then(|x| card.get_pixel_checked(x, y));
    assert_pixels("fitted", &folder.render(". --output wall"), 0, |x, y| {
        Some(fitted(x, y).map_or(BLACK, |pixel| [pixel[0], pixel[1], pixel[2]]))
    });
    assert_eq!(folder.render(".").dimensions(), (128, 128));
}

#[test]
fn a_surface_shows_its_crop_and_anticlockwise_corners_mirror() {
    let surface = "[[output.surface]]\ncrop = [0, 0, 1, 0.5]\ncorners = [[1, 0], [0, 0], [0, 1], [1, 1]]";
    assert_pixels("the top half, mirrored", &card_in(surface).render(". --output wall"), 1, |x, y| {
        away_from_edges(x, y, 2.0, |x, y| match (x, y) {
            (_, 128.0..) => BLACK,
            (..64.0, _) => GREEN,
            _ => RED,
        })
    });
}

#[test]
fn a_background_stays_within_the_pin() {
    let folder = card_in("corners = [[0.25, 0.25], [0.75, 0.25], [0.75, 0.75], [0.25, 0.75]]");
    folder.write("show.toml", format!("size = [16, 16]\n{}", plain_scenes(&[("blue", BLUE)])));
    assert_pixels("blue", &folder.render(". --output wall"), 0, |x, y| {
        Some(if (4..12).contains(&x) && (4..12).contains(&y) { BLUE } else { BLACK })
    });
}

#[test]
fn corners_that_cross_or_are_in_pixels_are_refused() {
    card_in("corners = [[0, 0], [1, 0], [0, 1], [1, 1]]")
        .run("render . -o out.png")
        .ends(1, &["venue.toml:3", "clockwise from the top left"]);
    card_in("corners = [[0, 0], [1920, 0], [1920, 1080], [0, 1080]]")
        .run("render . -o out.png")
        .ends(1, &["venue.toml:3", "not in pixels"]);
    card_in("").run("render . --output wal -o out.png").ends(1, &["did you mean `wall`?"]);
}
