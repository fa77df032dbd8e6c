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

#[test]
fn resolume_slices_warps_and_masks_come_over_and_the_rest_is_listed() {
    let contour = |points: String| {
        format!(
            "<ShapeObject><Shape><Contour>{points}<segments>LLLL</segments></Contour></Shape></ShapeObject>"
        )
    };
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
            "<Slice><Params><ParamRange name='Contrast' default='0' value='0.5'/></Params>{}{}<SliceMask>{}</SliceMask></Slice>",
            vs("InputRect", &[(1000, 0), (1000, 1000), (0, 1000), (0, 0)]),
            rect("OutputRect", 100, 0, 200, 100),
            contour(rect("points", 0, 0, 250, 250))
        ),
        format!("<Mask>{}</Mask><DmxSlice/>", contour(rect("points", 10, 0, 20, 10))),
    ];
    let preset = format!(
        "\u{feff}<XmlState><ScreenSetup><CurrentCompositionTextureSize width='1000' height='1000'/><screens><Screen name='Main Wall'>
         <layers>{}</layers><OutputDevice><OutputDeviceVirtual width='200' height='100'/></OutputDevice></Screen></screens></ScreenSetup></XmlState>",
        layers.concat()
    );
    let picture =
        imported(preset, "Main_Wall", &["Contrast = 0.5", "it is a DmxSlice", "size = [1000, 1000]"]);
    assert_colors(
        &picture,
        &[(5, 20, BLACK), (66, 20, RED), (74, 20, GREEN), (50, 45, BLACK), (15, 5, BLACK)],
    );
    assert_colors(&picture, &[(110, 10, GREEN), (190, 10, BLUE), (140, 60, RED), (110, 90, BLACK)]);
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
fn what_cannot_be_imported_is_refused_with_its_cause() {
    for (content, cause) in [
        ("hello".into(), "no Resolume preset"),
        ("<XmlState>\n<a></b>".into(), "theirs:2"),
        ("<a>".repeat(100_000), "nest deeper"),
        ("<ScreenSetup presetFile='club'/>".into(), "`club`"),
        ("2\n2 2\n0 0 0 0 1".into(), "calls for 4 nodes"),
        ("PF\n9999 9999\n-1\n".into(), "cut short"),
    ] {
        let folder = Folder::new();
        folder.write("theirs", &content as &String).run("import theirs -o a.toml").ends(1, &[cause]);
        assert!(!folder.path("a.toml").exists());
    }
}
