//! `throwlight inspect`, and the script that compares it with known answers.

use std::process::Command;

use serde_json::{Value, json};

use crate::gltf_writer::Gltf;
use crate::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_throwlight");

#[test]
fn inspect_lists_what_a_model_holds() {
    let folder = Folder::with(&[]);
    let path = folder.write("a.glb", Gltf::with_everything().glb());
    let inspect = |options: &[&str]| {
        Command::new(PROGRAM).arg("inspect").arg(&path).args(options).output().unwrap().stdout
    };
    let expected = json!({
        "type": "model",
        "triangles": 1,
        "bounds": [[0.0, 0.0, 0.0], [1.0, 2.0, 0.0]],
        "nodes": ["Arm: é \"1\"", "tip", "skin"],
        "materials": 1,
        "animations": [{ "name": "wave", "seconds": 2.0 }],
        "cameras": ["Arm: é \"1\""],
        "lights": ["tip"],
        "skins": 1,
    });
    assert_eq!(serde_json::from_slice::<Value>(&inspect(&["--json"])).unwrap(), expected);
    assert!(String::from_utf8(inspect(&[])).unwrap().contains("nodes: [Arm: é \"1\", tip, skin]\n"));
}

#[cfg(unix)]
#[test]
fn the_conformance_script_fails_on_each_wrong_answer() {
    let folder = Folder::with(&["bad.3ds"]);
    folder.write("a b.glb", Gltf::with_everything().glb());
    image::RgbImage::new(3, 2).save(folder.0.path().join("a.png")).unwrap();
    let right = "file\texpected\na b.glb\t1 triangles; bounds (0 0 0)..(1 2e+00 0); 3 nodes, 1 skins\na.png\tshown 3x2; 8-bit\na.ogg\t1 s\n";
    let run = |rows: &str| {
        folder.write("EXPECTED.tsv", rows);
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/conformance"));
        let output = script.arg(folder.0.path()).env("THROWLIGHT", PROGRAM).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    assert_eq!(run(right), (0, "2 passed, 0 failed, 1 of kinds that are not covered\n".into()));
    for (from, to, words) in [
        ("1 tri", "2 tri", "triangles: 1, expected 2"),
        ("2e+00", "2.01", "bounds: "),
        ("1 skins", "2 skins", "skins: 1, expected 2"),
        ("3x2", "2x3", "size: [3,2], expected [2,3]"),
        ("a.ogg", "bad.3ds", "cannot be read"),
    ] {
        let (status, output) = run(&right.replace(from, to));
        assert!(status == 1 && output.contains(words) && output.contains("1 failed"), "{output}");
    }
}
