//! Pixels, against FFmpeg's own decoding and against arithmetic.

use super::*;
use crate::support::{BLUE, GREEN, RED, YELLOW, assert_near, assert_pixels, assert_same, quarters};

/// Smooth, with strong colours and an alpha that runs from top to bottom.
fn with_ramp() -> Folder {
    let folder = Folder::new();
    let pixel = |x: u32, y: u32| [30 + x, 200 - y, 20 + (x + y) / 2, 255 - y].map(|level| level as u8).into();
    folder.write_image("ramp.png", &image::RgbaImage::from_fn(192, 128, pixel));
    folder
}

/// The first frame as FFmpeg has it, on black.
fn reference(folder: &Folder, decoder: &str, name: &str) -> RgbImage {
    let flags = "-sws_flags accurate_rnd+full_chroma_int+bilinear";
    ffmpeg(folder, &format!("{decoder} -i {name} -frames:v 1 {flags} -pix_fmt rgba reference.png"));
    let straight = image::open(folder.path("reference.png")).unwrap().into_rgba8();
    RgbImage::from_fn(straight.width(), straight.height(), |x, y| {
        let [color @ .., alpha] = straight[(x, y)].0;
        color.map(|level| (f32::from(level) * f32::from(alpha) / 255.0).round() as u8).into()
    })
}

#[track_caller]
pub fn assert_like_ffmpeg(folder: &Folder, decoder: &str, name: &str, what: &str) {
    let expected = reference(folder, decoder, name);
    let render = format!("render {name} --size {}x{} -o out.png", expected.width(), expected.height());
    // Deep video that is cut to 8 bits is dithered.
    for (variable, tolerance) in [("THROWLIGHT_UNUSED", 3), ("THROWLIGHT_PLAIN_GPU", 5)] {
        assert!(folder.program(&render).env(variable, "1").status().unwrap().success());
        assert_same(&format!("{what}, {variable}"), &folder.picture("out.png"), &expected, tolerance);
    }
}

#[test]
fn matrices_ranges_and_depths_match_ffmpeg() {
    let folder = with_ramp();
    for (matrix, tag, range, pixels) in [
        ("bt601", "smpte170m", "tv", "yuv420p"),
        ("bt709", "bt709", "tv", "yuv420p"),
        ("bt709", "bt709", "pc", "yuv420p"),
        ("bt601", "bt470bg", "pc", "yuv444p"),
        ("bt709", "bt709", "tv", "yuv422p10le"),
        ("bt2020", "bt2020nc", "tv", "yuv420p10le"),
    ] {
        let coded = format!("-vf scale=out_color_matrix={matrix}:out_range={range},format={pixels}");
        ffmpeg(
            &folder,
            &format!("-i ramp.png {coded} -colorspace {tag} -color_range {range} -qp 0 clip.mp4"),
        );
        assert_like_ffmpeg(&folder, "", "clip.mp4", &format!("{tag} {range} {pixels}"));
    }
}

/// A software GPU has a shorter shader for clips that fill the canvas.
#[test]
fn clips_that_fill_the_canvas_blend_as_they_do_on_a_wider_one() {
    for (width, height, codec) in
        [(64, 48, H264), (63, 47, "-c:v ffv1 -pix_fmt yuv420p"), (64, 48, "-c:v hap")]
    {
        let folder = Folder::new();
        for (name, source) in [("a", "testsrc"), ("b", "rgbtestsrc")] {
            ffmpeg(&folder, &format!("-f lavfi -i {source}=s={width}x{height}:d=0.2 {codec} {name}.mov"));
        }
        let render = |layers: &str, width: u32| {
            folder.write("show.toml", format!("size = [{width}, {height}]\n[[scene]]\nlayer = [{layers}]"));
            folder.render(".")
        };
        let [a, b] = ["a", "b"].map(|name| {
            let wider = render(&format!("{{ source = '{name}.mov' }}"), width + 2);
            image::imageops::crop_imm(&wider, 1, 0, width, height).to_image()
        });
        assert_same(codec, &render("{ source = 'a.mov' }", width), &a, 0);
        let mixed = RgbImage::from_fn(width, height, |x, y| {
            let level = |at: usize| 0.75 * f32::from(a[(x, y)][at]) + 0.25 * f32::from(b[(x, y)][at]);
            [0, 1, 2].map(|at| level(at).round() as u8).into()
        });
        let both = render("{ source = 'a.mov' }, { source = 'b.mov', opacity = 0.25 }", width);
        assert_same(codec, &both, &mixed, 1);
    }
}

#[test]
fn alpha_blocks_and_odd_layouts_match_ffmpeg() {
    let folder = with_ramp();
    for (name, codec) in [
        ("a.mov", "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le"),
        ("b.mov", "-c:v hap -format hap -vf format=rgb24"),
        ("c.mov", "-c:v hap -format hap_alpha -chunks 4"),
        ("d.mov", "-c:v hap -format hap_q -compressor none"),
        ("e.mov", "-c:v qtrle"),
        ("f.mov", "-c:v rawvideo -pix_fmt uyvy422"),
        ("a.avi", "-c:v mjpeg -q:v 1"),
        ("b.avi", "-c:v rawvideo -pix_fmt bgr24"),
        ("a.mkv", "-c:v ffv1 -vf crop=191:127:0:0 -pix_fmt yuv420p"),
        ("b.mkv", "-c:v ffv1 -pix_fmt gray"),
        ("a.webm", "-c:v libvpx-vp9 -lossless 1 -pix_fmt yuva420p"),
    ] {
        ffmpeg(&folder, &format!("-i ramp.png {codec} {name}"));
        assert_like_ffmpeg(&folder, if name == "a.webm" { "-c:v libvpx-vp9" } else { "" }, name, codec);
    }
}

#[test]
fn rotation_and_pixel_aspect_match_ffmpeg() {
    let folder = with_ramp();
    ffmpeg(&folder, "-i ramp.png -qp 0 -pix_fmt yuv420p upright.mp4");
    let upright = std::fs::read(folder.path("upright.mp4")).unwrap();
    let matrix = upright.windows(4).rposition(|tag| tag == b"tkhd").unwrap() + 44;
    for [a, b, c, d] in [[0, 1, -1, 0], [-1, 0, 0, -1], [0, -1, 1, 0], [-1, 0, 0, 1]] {
        let mut turned = upright.clone();
        for (index, entry) in [(0, a), (1, b), (3, c), (4, d)] {
            turned[matrix + 4 * index..][..4].copy_from_slice(&i32::to_be_bytes(entry << 16));
        }
        assert_like_ffmpeg(folder.write("turned.mp4", turned), "", "turned.mp4", &format!("{a} {b} {c} {d}"));
    }
    ffmpeg(&folder, "-i ramp.png -vf scale=96:128,setsar=2 -qp 0 -pix_fmt yuv444p narrow.mp4");
    assert_same(
        "wide pixels",
        &folder.render("narrow.mp4 --size 192x128"),
        &reference(&folder, "", "upright.mp4"),
        5,
    );
}

#[test]
fn chroma_lies_where_the_file_says() {
    let folder = Folder::new();
    for (location, first_sample) in [("left", 0.5), ("center", 1.0)] {
        let ramp = "-f lavfi -i color=s=16x16,geq=lum=126:cb=128:cr=72+16*X";
        ffmpeg(&folder, &format!("{ramp} -frames:v 1 -qp 0 -chroma_sample_location {location} clip.mp4"));
        let picture = folder.render("clip.mp4 --size 64x64");
        for x in 8..56 {
            let cr = 72.0 + 8.0 * ((f64::from(x) + 0.5) / 4.0 - first_sample);
            let red = 255.0 * (110.0 / 219.0 + 1.402 * (cr - 128.0) / 224.0);
            assert!((f64::from(picture[(x, 32)][0]) - red).abs() < 2.5, "{location} at {x}");
        }
    }
}

#[test]
fn hdr_keeps_its_midtones_and_rolls_off_its_highlights() {
    let folder = Folder::new();
    let shown = |transfer: &str, signal: f64| {
        let grey = format!(
            "color=s=16x16,format=yuv420p10le,geq=lum={}:cb=512:cr=512",
            (64.0 + 876.0 * signal).round()
        );
        let tags = format!("-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}");
        ffmpeg(&folder, &format!("-f lavfi -i {grey} -frames:v 1 -qp 0 {tags} clip.mp4"));
        centre(&folder.render("clip.mp4 --size 16x16"))
    };
    // BT.2408 puts a grey card of 26 nits at 38% in both systems, and white at 58% and 75%.
    let card = (255.0 * (26.0f64 / 203.0).powf(1.0 / 2.4)) as u8;
    for (transfer, white, peak) in [("smpte2084", 0.58, 0.752), ("arib-std-b67", 0.75, 1.0)] {
        assert_near(shown(transfer, 0.38), [card; 3], 2);
        assert!((215..240).contains(&shown(transfer, white)[1]));
        assert_near(shown(transfer, peak), [255; 3], 1);
    }
}

#[test]
fn a_clip_plays_under_effects_as_a_node_and_on_a_model() {
    let folder = with_clip();
    let invert = |shown: Vec<i32>| shown.into_iter().map(|number| 53 - number).collect::<Vec<_>>();
    let effects = "effects = [{ type = 'blur' }, { type = 'invert' }]";
    assert_eq!(invert(numbers(&mut rig(&folder, 10, "clip.mp4", effects), &[], 3)), [0, 1, 2]);
    let world = "type = 'world'\nlit = false\n[[scene.layer.object]]\nmodel = 'cube'\nmaterial = 'skin'\n\
                 [[scene.node]]\nname = 'skin'\ntype = 'material'\ntexture = { from = 'clip.out' }";
    for layer in ["source = { from = 'clip.out' }", world] {
        let show = format!("size = [64, 48]\nfps = 10\n[[scene]]\n[[scene.layer]]\n{layer}");
        folder.write("show.toml", format!("{show}\n[[scene.node]]\nsource = 'clip.mp4'"));
        assert_eq!(numbers(&mut Rig::open(&folder), &[], 3), [0, 1, 2], "{layer}");
    }
}

#[test]
fn four_clips_are_converted_and_blended_in_one_pass() {
    let folder = Folder::new();
    folder.write_image("quarters.png", &quarters(64, 48));
    ffmpeg(&folder, "-i quarters.png -qp 0 -pix_fmt yuv444p a.mp4 -c:v hap b.mov");
    let layer = |name: &str| format!("[[scene.layer]]\nsource = '{name}'\nopacity = 0.5\n");
    let mut rig = rig(&folder, 25, "a.mp4", &["b.mov", "a.mp4", "b.mov"].map(layer).concat());
    assert_eq!(rig.step(&[]).draw_calls, 1);
    let expected = |x, y| Some([[RED, GREEN], [YELLOW, BLUE]][usize::from(y >= 24)][usize::from(x >= 32)]);
    assert_pixels("quarters", &rig.offscreen.read().unwrap(), 3, expected);
}
