//! Other tools' mappings, from their files to pixels.

use std::io::Write;

use image::RgbImage;

use crate::support::*;
use crate::surfaces::showing;

/// What the first output shows of `quarters`, once the messages have been checked for `parts`.
#[track_caller]
fn imported(content: impl AsRef<[u8]>, output: &str, parts: &[&str]) -> RgbImage {
    let folder = showing(&quarters(128, 128), "");
    folder.write("theirs", content).run("import theirs -o hall/new.toml").ends(0, parts);
    folder.run("import theirs -o hall/new.toml").ends(1, &["exists already"]);
    folder.render(&format!(". --venue hall/new.toml --output {output}"))
}

#[track_caller]
fn assert_colors(picture: &RgbImage, expected: &[(u32, u32, Rgb)]) {
    expected.iter().for_each(|(x, y, color)| assert_eq!(picture[(*x, *y)].0, *color, "at {x}, {y}"));
}

fn vs(tag: &str, points: &[(i32, i32)]) -> String {
    format!(
        "<{tag}>{}</{tag}>",
        points.iter().map(|(x, y)| format!("<v x='{x}' y='{y}'/>")).collect::<String>()
    )
}

fn rect(tag: &str, left: i32, top: i32, right: i32, bottom: i32) -> String {
    vs(tag, &[(left, top), (right, top), (right, bottom), (left, bottom)])
}

/// A `Mask` or a `SliceMask`. With no value, Invert is left at its default.
fn mask(tag: &str, invert: Option<u8>, points: String, segments: &str) -> String {
    let invert = invert.map(|value| format!("<Param name='Invert' default='1' value='{value}'/>"));
    let contour = format!("<Contour>{points}<segments>{segments}</segments></Contour>");
    format!(
        "<{tag}><Params>{}</Params><ShapeObject><Shape>{contour}</Shape></ShapeObject></{tag}>",
        invert.unwrap_or_default()
    )
}

/// Screens of 200 by 100, each a name and its layers, on a composition of 1000 by 1000.
fn preset(screens: &[(&str, String)], rest: &str) -> String {
    let screen = |(name, layers): &(&str, String)| {
        format!(
            "<Screen name='{name}'><layers>{layers}</layers><OutputDevice><OutputDeviceVirtual width='200' height='100'/></OutputDevice></Screen>"
        )
    };
    format!(
        "\u{feff}<XmlState><ScreenSetup><CurrentCompositionTextureSize width='1000' height='1000'/><screens>{}</screens>{rest}</ScreenSetup></XmlState>",
        screens.iter().map(screen).collect::<String>()
    )
}

/// From `left` to `right` of the composition, over the whole screen.
fn slice(left: i32, right: i32, more: &str) -> String {
    format!(
        "<Slice>{}{}{more}</Slice>",
        rect("InputRect", left, 0, right, 1000),
        rect("OutputRect", 0, 0, 200, 100)
    )
}

#[test]
fn resolume_slices_warps_and_masks_come_over_and_the_rest_is_listed() {
    let lattice = vs("vertices", &[(0, 0), (30, 0), (40, 0), (0, 40), (30, 40), (40, 40)]);
    let layers = [
        // Bent so that its middle lies at 3/4, and then moved and doubled.
        format!(
            "<Slice>{}{}<Warper><BezierWarper controlWidth='3' controlHeight='2'>{lattice}</BezierWarper><Homography>{}{}</Homography></Warper></Slice>",
            rect("InputRect", 0, 0, 1000, 500),
            rect("OutputRect", 10, 0, 90, 40),
            rect("src", 0, 0, 40, 40),
            rect("dst", 10, 0, 90, 40)
        ),
        format!(
            "<Slice><Params><ParamRange name='Contrast' default='0' value='0.5'/></Params>{}{}{}</Slice>",
            vs("InputRect", &[(1000, 0), (1000, 1000), (0, 1000), (0, 0)]),
            rect("OutputRect", 100, 0, 200, 100),
            mask("SliceMask", Some(0), rect("points", 0, 0, 250, 250), "LLLL")
        ),
        mask("Mask", Some(0), rect("points", 10, 0, 20, 10), "LLLL") + "<DmxSlice/>",
    ];
    let preset = preset(&[("Main Wall", layers.concat())], "");
    let picture =
        imported(preset, "Main_Wall", &["Contrast = 0.5", "it is a DmxSlice", "size = [1000, 1000]"]);
    assert_colors(
        &picture,
        &[(5, 20, BLACK), (66, 20, RED), (74, 20, GREEN), (50, 45, BLACK), (15, 5, BLACK)],
    );
    assert_colors(&picture, &[(110, 10, GREEN), (190, 10, BLUE), (140, 60, RED), (110, 90, BLACK)]);
}

#[test]
fn resolume_shows_what_is_inside_any_of_its_inverted_masks() {
    // The second runs the other way round and overlaps the first; the third is an arch that peaks at y = 30.
    let layers = [
        slice(0, 1000, ""),
        mask("Mask", None, rect("points", 10, 10, 50, 40), "LLLL"),
        mask("Mask", Some(1), rect("points", 80, 20, 40, 45), "LLLL"),
        mask("Mask", Some(1), vs("points", &[(120, 90), (120, 10), (180, 10), (180, 90)]), "CL"),
    ];
    let picture = imported(preset(&[("a", layers.concat())], ""), "a", &[]);
    assert_colors(
        &picture,
        &[(20, 20, RED), (45, 30, RED), (70, 40, RED), (150, 31, GREEN), (150, 88, BLUE)],
    );
    assert_colors(
        &picture,
        &[(5, 5, BLACK), (65, 15, BLACK), (100, 75, BLACK), (150, 28, BLACK), (125, 35, BLACK)],
    );
    let lit =
        picture.pixels().map(|pixel| f64::from(pixel.0.into_iter().max().unwrap()) / 255.0).sum::<f64>();
    assert!((lit - (1200.0 + 1000.0 - 200.0 + 0.6 * 60.0 * 80.0)).abs() < 60.0, "{lit}");

    let own = slice(0, 1000, &mask("SliceMask", None, rect("points", 0, 0, 250, 250), "LLLL"));
    assert_colors(&imported(preset(&[("a", own)], ""), "a", &[]), &[(48, 23, RED), (52, 23, BLACK)]);
}

#[test]
fn a_resolume_polygon_takes_its_picture_from_one_outline_to_the_other() {
    let polygon = |from: &[(i32, i32)], to: &[(i32, i32)]| {
        let rects = rect("InputRect", 0, 0, 1000, 1000) + &rect("OutputRect", 0, 0, 200, 100);
        let [from, to] = [from, to].map(|points| vs("points", points));
        let contours = format!("<InputContour>{from}</InputContour><OutputContour>{to}</OutputContour>");
        preset(&[("a", format!("<Polygon>{rects}{contours}</Polygon>"))], "")
    };
    let half = [(0, 0), (1000, 0), (0, 1000)];
    let as_it_is = imported(polygon(&half, &[(0, 0), (200, 0), (0, 100)]), "a", &[]);
    assert_colors(&as_it_is, &[(10, 10, RED), (150, 10, GREEN), (10, 80, YELLOW), (110, 55, BLACK)]);
    let turned = imported(polygon(&half, &[(200, 100), (200, 0), (0, 100)]), "a", &[]);
    assert_colors(&turned, &[(190, 90, RED), (190, 20, GREEN), (50, 90, YELLOW), (90, 45, BLACK)]);
    let whole = [(0, 0), (1000, 0), (1000, 1000), (0, 1000)];
    imported(polygon(&whole, &[(0, 0), (200, 0), (120, 100), (0, 100)]), "a", &["stretched evenly"]);
}

#[test]
fn a_resolume_bezier_warp_follows_its_patch_and_not_its_handles() {
    // The two inner columns of handles are drawn 40 down, so the patch sinks by 120 t (1 - t).
    let handles: Vec<_> =
        (0..16).map(|at| (at % 4 * 60, at / 4 * 20 + [0, 40, 40, 0][at as usize % 4])).collect();
    let warper = format!(
        "<Warper><Params><ParamChoice name='Point Mode' value='PM_BEZIER'/></Params>
         <BezierWarper controlWidth='4' controlHeight='4'>{}</BezierWarper></Warper>",
        vs("vertices", &handles)
    );
    let picture = imported(preset(&[("a", slice(0, 1000, &warper))], ""), "a", &[]);
    assert_pixels("bent", &picture, 1, |x, y| {
        away_from_edges(x, y, 2.0, |x, y| {
            let u = x / 180.0;
            let v = (y - 120.0 * u * (1.0 - u)) / 60.0;
            if [u, v].iter().all(|share| (0.0..1.0).contains(share)) { quarter_at(u, v) } else { BLACK }
        })
    });
}

#[test]
fn resolume_soft_edges_span_the_overlap_of_their_inputs() {
    let soft = "<Params><Param name='SoftEdgeEnable' default='0' value='1'/></Params>";
    let power =
        |tag, power| format!("<{tag}><Params><ParamRange name='Power' value='{power}'/></Params></{tag}>");
    let screens = [("a", slice(0, 400, soft)), ("b", slice(300, 700, &(power("SoftEdgeGroup", 3) + soft)))];
    let preset = preset(&screens, &power("SoftEdging", 1));
    let [left, right] = ["a", "b"].map(|output| imported(&preset, output, &[]));
    let light = |picture: &RgbImage, x| crate::edge_blends::light(picture[(x, 10)][0], 2.2);
    for x in 0..25 {
        let up = (f64::from(x) + 0.5) / 50.0;
        assert!((light(&left, 199 - x) - up).abs() < 0.01, "at {x}");
        assert!((light(&right, x) - 4.0 * up.powi(3)).abs() < 0.01, "at {x}");
    }
    assert_eq!(
        [left[(0, 10)].0, left[(149, 10)].0, right[(50, 10)].0, right[(199, 10)].0],
        [RED, RED, RED, GREEN]
    );
}

#[test]
fn a_bourke_mesh_runs_from_the_bottom_and_has_levels_and_holes() {
    let row = |y, v| format!("-0.125 {y} 1 {v} 0.2\n0 {y} 0.4 {v} 0.2\n0.125 {y} 0 {v} -1\n");
    let picture = imported(format!("2\r\n3 2\r\n{}{}", row(-1, 0), row(1, 1)), "projector", &[]);
    assert_eq!(picture.dimensions(), (135, 1080));
    assert_colors(
        &picture,
        &[(10, 10, [0, 51, 0]), (10, 1000, [0, 0, 51]), (64, 10, [51, 0, 0]), (80, 10, BLACK)],
    );
}

#[test]
fn an_mpcdi_archive_brings_its_crop_warp_and_blend() {
    let xml = "<MPCDI profile='2d'><display><buffer><region id='a' xResolution='40' yResolution='20' x='0' y='0' xsize='1' ysize='0.4'/></buffer></display>
        <files><fileset region='a'><geometryWarpFile><path>a.pfm</path></geometryWarpFile><alphaMap><path>a.png</path></alphaMap>
        <betaMap><path>b.png</path></betaMap></fileset></files></MPCDI>";
    let samples =
        [[1.0, 0.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]].into_iter().flat_map(|[u, v]| [u, v, f32::NAN]);
    let grid: Vec<u8> = b"PF\n2 2\n-1\n".iter().copied().chain(samples.flat_map(f32::to_le_bytes)).collect();
    let (mut png, mut archive) =
        (std::io::Cursor::new(Vec::new()), zip::ZipWriter::new(std::io::Cursor::new(Vec::new())));
    image::GrayImage::from_pixel(2, 2, [102].into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
    for (name, content) in [("mpcdi.xml", xml.as_bytes()), ("A.pfm", &grid), ("a.png", png.get_ref())] {
        archive
            .start_file(
                name,
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(content).unwrap();
    }
    let picture = imported(archive.finish().unwrap().into_inner(), "a", &["betaMap `b.png`"]);
    assert_colors(&picture, &[(5, 15, [0, 102, 0]), (35, 15, [102, 0, 0])]);
}

#[test]
fn an_mpcdi_frustum_becomes_a_projector() {
    let folder = Folder::new();
    folder.write("a.xml", "<MPCDI profile='3d'><region id='a' xResolution='200' yResolution='100'><frustum><yaw>-30</yaw><pitch>10</pitch>
        <leftAngle>-45</leftAngle><rightAngle>45</rightAngle><upAngle>45</upAngle><downAngle>0</downAngle></frustum>
        <coordinateFrame><posx>3</posx></coordinateFrame></region></MPCDI>");
    folder.run("import a.xml -o a.toml").ends(0, &["add an [object]"]);
    let venue: toml_edit::DocumentMut = folder.text("a.toml").parse().unwrap();
    let pose = &venue["output"][0]["projector"];
    let found =
        [&pose["position"][0], &pose["rotation"][0], &pose["rotation"][1], &pose["fov"], &pose["shift"][1]];
    for (found, expected) in found.into_iter().zip([3.0, 10.0, 30.0, 53.1301, 0.5]) {
        assert!((found.to_string().trim().parse::<f64>().unwrap() - expected).abs() < 1e-3, "{pose}");
    }
}

#[test]
fn svg_outlines_become_surfaces() {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='200' height='100' viewBox='0 0 20 10'><g fill='none' stroke='red'>
        <polygon id='face' points='8,8 8,2 2,2 2,8'/><circle transform='translate(15 5)' r='4'/><rect id='rim' width='20' height='10'/></g><text>hall</text></svg>";
    let picture = imported(svg, "projector", &["<text>", "`rim`, which frames"]);
    assert_colors(
        &picture,
        &[(22, 22, RED), (78, 22, GREEN), (78, 78, BLUE), (18, 50, BLACK), (125, 25, RED), (118, 18, BLACK)],
    );
}

#[test]
fn a_faulty_slice_is_listed_by_a_name_of_bounded_length_and_the_rest_come_over() {
    let faulty = slice(0, 1000, "").replacen("x='0'", "x='nan'", 1);
    let (folder, name) = (Folder::new(), "é".repeat(50_000));
    folder.write("theirs", preset(&[(&name, faulty.repeat(50) + &slice(0, 500, ""))], ""));
    folder.run("import theirs -o a.toml").ends(0, &["`x` is `nan`"]);
    let venue = folder.text("a.toml");
    assert_eq!((venue.matches("`nan`").count(), venue.matches("[[output.surface]]").count()), (50, 1));
    assert!(venue.len() < name.len(), "{}", venue.len());
}

#[test]
fn what_cannot_be_imported_is_refused_with_its_cause() {
    let (soft, maps) = ("<Params><Param name='SoftEdgeEnable' value='1'/></Params>", "<betaMap/>".repeat(17));
    for (content, cause) in [
        ("hello".into(), "no Resolume preset"),
        ("<XmlState>\n<a></b>".into(), "theirs:2"),
        ("\n<MPCDI>\n<region xResolution='wide'/></MPCDI>".into(), "theirs:3: `xResolution` is `wide`"),
        ("<a>".repeat(100_000), "nest deeper"),
        (preset(&[("a", slice(0, 10, soft).repeat(4097))], ""), "limit of 4096"),
        (
            format!("<MPCDI><region id='a'/><files><set region='a'>{maps}</set></files></MPCDI>"),
            "limit of 16",
        ),
        ("<ScreenSetup presetFile='club'/>".into(), "`club`"),
        ("2\n2 2\n0 0 0 0 1".into(), "calls for 4 nodes"),
        ("PF\n9999 9999\n-1\n".into(), "cut short"),
    ] {
        let folder = Folder::new();
        folder.write("theirs", &content as &String).run("import theirs -o a.toml").ends(1, &[cause]);
        assert!(!folder.path("a.toml").exists());
    }
}
