//! What only the rest of the engine can reach: branches, passive nodes and inheriting.

use std::sync::Arc;

use glam::Vec3;
use serde_json::json;

use super::*;
use crate::clock::Time;
use crate::problem::Place;

/// Objects with one attribute, `position`. Unless it is held, the first one's y follows the time.
struct Objects {
    spec: Spec,
    objects: Vec<Option<(&'static str, Vec3, bool)>>,
    /// The positions as of the last `advance`.
    drawn: Vec<Vec3>,
}

fn objects(names: &[&'static str]) -> Box<Objects> {
    let objects = names.iter().map(|name| Some((*name, Vec3::ONE, false))).collect();
    Box::new(Objects { spec: Spec::new("position", Vec3::ZERO, ""), objects, drawn: Vec::new() })
}

impl Branch for Objects {
    fn find(&self, path: &str) -> Result<Leaf, String> {
        let is_it = |object: &Option<(&str, _, _)>| {
            object.is_some_and(|(name, ..)| path == format!("{name}/position"))
        };
        Ok(Leaf { node: self.objects.iter().position(is_it).ok_or("no such object")? as u64, index: 0 })
    }

    fn spec(&self, leaf: Leaf) -> Option<&Spec> {
        self.get(leaf).map(|_| &self.spec)
    }

    fn get(&self, leaf: Leaf) -> Option<Value> {
        self.objects[leaf.node as usize].map(|(_, position, _)| position.into_value())
    }

    fn set(&mut self, leaf: Leaf, value: Value, is_held: bool) -> Result<(), String> {
        let object = self.objects[leaf.node as usize].as_mut().ok_or("gone")?;
        (object.1, object.2) = (Vec3::from_value(&value), is_held);
        Ok(())
    }

    fn advance(&mut self, time: Time) -> bool {
        if let Some((_, position, false)) = &mut self.objects[0] {
            position.y = time.seconds as f32;
        }
        self.drawn = self.objects.iter().flatten().map(|object| object.1).collect();
        false
    }
}

fn node(of_type: &Arc<NodeType>) -> Node {
    Node { of_type: Some(of_type.clone()), ..Node::with_defaults(of_type.schema(Operand::Float)) }
}

fn built_in(name: &str) -> Arc<NodeType> {
    Arc::new(value_nodes().into_iter().find(|of_type| of_type.name == name).unwrap())
}

fn write_wires(scope: &mut Scope, wires: &[(&str, &str)]) {
    let wire = |(line, (from, to)): (usize, &(&str, &str))| WrittenWire {
        target: to.replace('.', "/"),
        part: Part::WHOLE,
        drive: Drive::From((*from).into()),
        place: Place::file("show.toml").at_line(line + 1),
        listed_at: None,
    };
    scope.add_wires("", Wires { list: wires.iter().enumerate().map(wire).collect(), origin: None });
}

fn at(seconds: f64) -> Time {
    Time { seconds, wrapped: seconds as f32, ..Time::default() }
}

fn read(scope: &Scope, path: &str) -> Literal {
    scope.literal(scope.find(path).unwrap())
}

fn set(scope: &mut Scope, path: &str, literal: Literal) {
    scope.set(scope.find(path).unwrap(), &literal).unwrap();
}

#[test]
fn leaves_are_sources_and_targets_within_one_frame() {
    let mut scope = Scope::default();
    scope.add("n", node(&built_in("float")));
    scope.await_layer("stage", true);
    write_wires(&mut scope, &[("n.out", "stage.leg.position.z"), ("arm.position.y", "n.value")]);
    assert_eq!(scope.link(None), []);
    let id = scope.mount("stage", objects(&["arm", "leg"]));
    assert_eq!(scope.finish_linking(None), []);

    scope.advance(at(3.0));
    assert_eq!(scope.branch::<Objects>(id).unwrap().drawn[1], Vec3::new(1.0, 1.0, 3.0));
    set(&mut scope, "arm/position/y", json!(8));
    scope.mount("stage", objects(&["arm", "leg"]));
    scope.advance(at(4.0));
    assert_eq!(read(&scope, "leg/position"), json!([1.0, 1.0, 8.0]));
    scope.reset(scope.find("stage/arm/position").unwrap());
    scope.advance(at(5.0));
    assert_eq!(read(&scope, "leg/position/z"), 5.0);

    scope.branch_mut::<Objects>(id).unwrap().objects[0] = None;
    scope.advance(at(6.0));
    assert_eq!(read(&scope, "leg/position/z"), 0.0);
    scope.branch_mut::<Objects>(id).unwrap().objects[1] = None;
    scope.remove("n").unwrap();
    scope.advance(at(7.0));
    assert!(scope.find("leg/position").is_err());
}

#[test]
fn faults_in_wires_to_branches_come_after_mounting_with_their_lines() {
    let mut scope = Scope::default();
    ["one", "two"].into_iter().for_each(|name| scope.await_layer(name, true));
    let wires = [
        ("arm.position", "leg.position"),
        ("one.hip.position", "leg.position"),
        ("leg.position", "leg.position"),
    ];
    write_wires(&mut scope, &wires);
    assert_eq!(scope.link(None), []);
    scope.mount("one", objects(&["arm", "leg"]));
    scope.mount("two", objects(&["arm"]));
    let faults: Vec<String> = scope.finish_linking(None).iter().map(ToString::to_string).collect();
    assert_eq!(faults[0], "show.toml:1: `position`: this could be `one/arm/position` or `two/arm/position`");
    assert_eq!(faults[1], "show.toml:2: `position`: no such object");
    assert!(faults[2].starts_with("show.toml:3: this makes a cycle: one.leg.position -> one.leg.position;"));
}

#[test]
fn pictures_and_materials_flow_and_loop_only_through_feedback() {
    let inputs = [
        Spec::new("input", Picture::None, ""),
        Spec::new("amount", 0.0, ""),
        Spec::new("coat", MaterialName::default(), ""),
    ];
    let blur = Arc::new(NodeType::passive::<Picture>("blur", "", &inputs));
    let feedback = Arc::new(NodeType::passive::<Picture>("feedback", "", &inputs).breaking_cycles());
    let mut scope = Scope::default();
    let [a, b] = ["a", "b"].map(|name| scope.add(name, node(&blur)));
    scope.add("a/params", Node::with_defaults(inputs.clone().into()));
    scope.add("echo", node(&feedback));
    scope.add("paint", node(&Arc::new(NodeType::passive::<MaterialName>("material", "", &inputs))));
    write_wires(&mut scope, &[("a.out", "b.input"), ("paint.out", "b.coat"), ("b.amount", "a.amount")]);
    assert_eq!(scope.link(None), []);
    assert_eq!(scope.node(b).values()[0], Value::Picture(a));
    assert_eq!(read(&scope, "b/coat"), "paint");

    let mut connect =
        |from: &str, to: &str| scope.connect(scope.find(to).unwrap(), &Drive::From(from.into()), None);
    for input in ["a/input", "a/params/input", "paint/input"] {
        assert!(connect("b.out", input).unwrap_err().contains("cycle"), "{input}");
    }
    assert!(connect("paint.out", "a/input").unwrap_err().contains("(material) to `a.input` (texture)"));
    assert!(connect("a.out", "b/coat").is_err() && connect("a.amount", "b/coat").is_err());
    connect("b.out", "echo/input").and(connect("echo.out", "a/input")).unwrap();

    let generation = scope.generation();
    scope.remove("a").and(scope.remove("paint")).unwrap();
    assert!(scope.generation() != generation && !scope.node(b).is_driven);
    assert_eq!(Picture::from_value(&scope.node(b).values()[0]), Picture::None);
    let left: Vec<_> =
        scope.nodes().map(|(_, node)| (node.path, node.of_type.unwrap().name.as_str())).collect();
    assert_eq!(left, [("b", "blur"), ("echo", "feedback")]);
}

#[test]
fn a_new_scope_inherits_what_its_file_did_not_change() {
    let [float, counter, other] = ["float", "counter", "counter"].map(built_in);
    let build = |edited: f32, second: &Arc<NodeType>| {
        let mut scope = Scope::default();
        scope.add("kept", node(&float));
        scope.add("edited", Node { values: vec![edited.into_value(); 2], ..node(&float) });
        scope.add("count", node(&counter));
        scope.add("retyped", node(second));
        scope.mount("stage", objects(&["arm", "leg"]));
        write_wires(&mut scope, &[("kept.out", "count.trigger"), ("kept.out", "retyped.trigger")]);
        assert_eq!(scope.finish_linking(None), []);
        scope
    };
    let mut old = build(1.0, &counter);
    old.advance(at(0.0));
    ["kept/value", "edited/value", "leg/position/x"]
        .into_iter()
        .for_each(|path| set(&mut old, path, json!(7)));
    old.advance(at(1.0));

    let mut new = build(2.0, &other);
    new.inherit(&old);
    new.advance(at(2.0));
    let values =
        ["kept/out", "edited/out", "leg/position", "count/out", "retyped/out"].map(|path| read(&new, path));
    assert_eq!(json!(values), json!([7.0, 2.0, [7.0, 1.0, 1.0], 1, 0]));
    new.reset(new.find("kept/value").unwrap());
    assert_eq!(read(&new, "kept/out"), 0.0);
}
