//! Text and SVG layers.

use image::RgbImage;

use crate::support::*;

fn text_rig(keys: &str) -> Rig {
    Rig::of_text(&format!("size = [320, 160]\n[[scene]]\n[[scene.layer]]\ntype = 'text'\n{keys}"))
}

/// The left, top, right and bottom of what is bright.
fn ink(picture: &RgbImage) -> [u32; 4] {
    let bright = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0.iter().any(|level| *level > 128));
    bright.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    })
}

fn soft_pixels_across(picture: &RgbImage) -> usize {
    (0..picture.width()).filter(|x| (8..247).contains(&picture[(*x, picture.height() / 2)][0])).count()
}

#[test]
fn text_has_its_size_and_colour_and_follows_commands() {
    let mut rig = text_rig("text = 'I'\nfont_size = 0.5\ncolor = 'red'");
    let picture = rig.picture(&[]);
    let [left, top, right, bottom] = ink(&picture);
    // DejaVu's capitals are 1493 units high, of 2048.
    assert!((bottom - top).abs_diff(80 * 1493 / 2048) <= 1 && (left + right).abs_diff(320) <= 1);
    assert_eq!(centre(&picture), RED);
    let [left, _, right, _] = ink(&rig.picture(&[r#"/active/text/text "<far & 'too' long to fit>""#]));
    assert!((8..20).contains(&left) && (300..312).contains(&right), "{left} to {right}");
    assert_eq!(ink(&rig.picture(&[r#"/active/text/text """#]))[2], 0);
    assert_eq!(rig.step(&[]).passes, 0);
}

#[test]
fn text_that_keeps_changing_lets_go_of_its_old_pictures() {
    let gpu = throwlight::Gpu::open().unwrap();
    let folder = Folder::with_show("size = [1024, 512]\n[[scene]]\nlayer = [{ type = 'text', text = '' }]");
    let mut options = throwlight::Options::default();
    options.rehearses = false;
    let mut rig = Rig::on(&gpu, throwlight::Show::new().with_file(folder.path("")).unwrap(), options);
    let mut megabytes_after = |counts: std::ops::Range<u32>| {
        counts.for_each(|count| _ = rig.picture(&[&format!("/active/text/text \"{count}\"")]));
        gpu.device.generate_allocator_report().unwrap().total_allocated_bytes >> 20
    };
    let [early, late] = [0..3, 3..13].map(&mut megabytes_after);
    assert!(late <= early + 5, "{early} MB, and then {late}");
}

#[test]
fn right_to_left_text_is_ordered_and_joined() {
    let picture = |text: &str| text_rig(&format!("text = '{text}'\nfont_size = 0.4")).picture(&[]);
    // Lam and alef become one ligature, which Unicode also has a code for.
    assert_same("ligature", &picture("\u{644}\u{627}"), &picture("\u{fefb}"), 0);
    let sentence = picture("\u{5dd}\u{5dd}\u{5dd}.");
    let [left, top, right, _] = ink(&sentence);
    let is_tall = |x: u32| (top..top + 15).any(|y| sentence[(x, y)][0] > 128);
    assert!(!is_tall(left + 2) && is_tall(right - 2), "the full stop ends it, on the left");
}

#[test]
fn a_missing_font_is_named_and_a_font_file_is_used() {
    let show = |font: &str| {
        format!(
            "size = [320, 160]\n[[scene]]\n[[scene.layer]]\ntype = 'text'\ntext = 'iiii'\nfont = '{font}'"
        )
    };
    let folder = Folder::with_show(&show("DejaVu Snas"));
    folder
        .run("render . -o out.png")
        .ends(0, &["no font is called `DejaVu Snas`; did you mean `DejaVu Sans`?"]);
    folder.write("mono.ttf", dejavu::sans_mono::regular()).write("show.toml", show("mono.ttf"));
    let [narrow, wide] = [folder.picture("out.png"), folder.render(".")].map(|it| ink(&it)[2] - ink(&it)[0]);
    assert!(wide > 2 * narrow, "{wide} and {narrow}");
}

#[test]
fn a_drawing_is_sharp_at_any_size() {
    let folder = Folder::with_show("size = [400, 200]\n[[scene]]\n[[scene.layer]]\nsource = 'dot.svg'");
    let svg = "\u{feff}<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 10 10'><circle cx='5' cy='5' r='0.5' fill='#fff'/></svg>";
    let mut rig = Rig::open(folder.write("dot.svg", svg));
    assert_eq!(ink(&rig.picture(&[])), [190, 90, 210, 110]);
    let enlarged = rig.picture(&["/active/dot/scale 8"]);
    assert_eq!(ink(&enlarged), [120, 20, 280, 180]);
    assert!(soft_pixels_across(&enlarged) <= 2);
    folder.write("dot.svg", "<svg>\n<g></svg>").run("render . -o out.png").ends(1, &["dot.svg:2"]);
}

fn drawing(body: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'>\n{body}</svg>")
}

#[test]
fn a_curve_too_vast_to_draw_is_refused_at_its_line() {
    let folder = Folder::new();
    for body in [
        "<path d='M 3 4 A 4 4e99 20 1 1 15 10'/>",
        "<path d='M-1e30 0a1 1 0 0 1 5 5A1,1,0,0,1,9,9'/>",
        "<path d='M 0 0 A 1e-4 1e6 0 0 1 1e6 0'/>",
        "<circle r='1e37px'/>",
        "<svg viewBox='0 0 1e37 1e37'><circle r='50%'/></svg>",
    ] {
        folder.write("vast.svg", drawing(body));
        folder.run("inspect vast.svg").ends(1, &["vast.svg:2", "radius"]);
        folder.run("import vast.svg -o a.toml").ends(1, &["vast.svg:2", "radius"]);
    }
    let gentle = "<path d='M0 0H20A1e7 1e7 0 0120 10H0z' fill='#fff'/>";
    folder.write("outer.svg", drawing(&format!("<image href='vast.svg' width='9' height='9'/>{gentle}")));
    folder.run("render outer.svg --size 20x20 -o out.png").ends(0, &["left out"]);
    assert_eq!(ink(&folder.render("outer.svg --size 20x20")), [0, 0, 20, 10]);
}

#[test]
fn a_pattern_with_a_vast_tile_is_drawn_coarsely_with_a_warning() {
    let body = "<pattern id='p' width='1e3' height='1e3' patternUnits='userSpaceOnUse'><rect width='9' height='1' fill='#fff'/></pattern>
        <g transform='scale(10)'><rect width='2' height='2' fill='url(#p)'/></g>";
    let folder = Folder::new();
    folder.write("a.svg", drawing(body)).run("inspect a.svg").ends(0, &["250000 times"]);
    let picture = folder.render("a.svg --size 400x400");
    assert_eq!([picture[(200, 170)].0, picture[(200, 230)].0], [[255; 3], [0; 3]]);
}
