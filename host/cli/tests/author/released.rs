//! What was written for a release keeps working: its contract, and a guest in each language.

use std::collections::BTreeMap;

use wit_parser::{Resolve, Type, TypeDefKind, WorldItem};

use crate::rig::{Rig, checkout, has};

const RELEASED: &str = "tests/released/1.0";

/// A type with every name in it spelt out, as components compare it.
fn shape(resolve: &Resolve, of_type: Option<&Type>) -> String {
    let Some(Type::Id(id)) = of_type else { return format!("{of_type:?}") };
    let named = |name: &str, of_type: Option<&Type>| format!("{name}: {}, ", shape(resolve, of_type));
    let kind = &resolve.types[*id].kind;
    let parts = match kind {
        TypeDefKind::Type(inner) => return shape(resolve, Some(inner)),
        TypeDefKind::Record(record) => record.fields.iter().map(|field| named(&field.name, Some(&field.ty))).collect(),
        TypeDefKind::Variant(variant) => variant.cases.iter().map(|case| named(&case.name, case.ty.as_ref())).collect(),
        TypeDefKind::Tuple(tuple) => tuple.types.iter().map(|it| named("", Some(it))).collect(),
        TypeDefKind::Option(inner) | TypeDefKind::List(inner) => shape(resolve, Some(inner)),
        TypeDefKind::Result(result) => named("ok", result.ok.as_ref()) + &named("error", result.err.as_ref()),
        other => panic!("this check does not know {other:?} yet"),
    };
    format!("{} {{{parts}}}", kind.as_str())
}

/// Each type and function, and for an export also the list of its functions, which may not grow.
fn promises(resolve: &Resolve) -> BTreeMap<String, String> {
    let world = resolve.worlds.iter().find(|(_, world)| world.name == "extension").unwrap().1;
    let mut all = BTreeMap::new();
    for (side, items) in [("import", &world.imports), ("export", &world.exports)] {
        for item in items.values() {
            let WorldItem::Interface { id, .. } = item else { panic!("the contract has only interfaces") };
            let interface = &resolve.interfaces[*id];
            let at = format!("{side} {}", interface.name.as_ref().unwrap());
            for (name, id) in &interface.types {
                all.insert(format!("{at}.{name}"), shape(resolve, Some(&Type::Id(*id))));
            }
            for (name, function) in &interface.functions {
                let taken: Vec<_> = function.params.iter().map(|it| (&it.name, shape(resolve, Some(&it.ty)))).collect();
                all.insert(format!("{at}.{name}()"), format!("{taken:?} {}", shape(resolve, function.result.as_ref())));
            }
            if side == "export" {
                all.insert(at, format!("{:?}", interface.functions.keys().collect::<std::collections::BTreeSet<_>>()));
            }
        }
    }
    all
}

/// The promises of a release's folder that this contract breaks.
fn broken_by(contract: &std::path::Path, release: &str) -> Vec<String> {
    let [released, now] = [&checkout(release).join("contract.wit"), contract].map(|path| {
        let mut resolve = Resolve::default();
        resolve.push_path(path).unwrap();
        promises(&resolve)
    });
    released.into_iter().filter(|(name, shape)| now.get(name) != Some(shape)).map(|(name, _)| name).collect()
}

#[test]
fn the_contract_keeps_every_released_type_and_function() {
    for release in [RELEASED, "tests/released/1.2"] {
        assert_eq!(broken_by(&checkout("wit"), release), [""; 0], "{release}");
    }
}

#[test]
fn the_check_catches_each_way_to_break_the_contract_and_lets_it_grow() {
    let (rig, released) = (Rig::empty(), std::fs::read_to_string(checkout(RELEASED).join("contract.wit")).unwrap());
    for (old, new, broken) in [
        ("record verdict {", "record verdict { more: bool,", Some("export guard.check()")),
        ("variant decision { pass,", "variant decision { pass, later,", Some("import types.decision")),
        ("interface guard {", "interface guard { more: func();", Some("export guard")),
        ("import notify;", "", Some("import notify.send()")),
        ("interface state {", "interface state { more: func();", None),
    ] {
        assert!(released.contains(old), "{old}");
        rig.write("changed.wit", released.replace(old, new));
        let found = broken_by(&rig.path("changed.wit"), RELEASED);
        assert!(broken.map_or(found.is_empty(), |name| found.iter().any(|it| it == name)), "{new}: {found:?}");
    }
}

#[test]
fn each_languages_released_guest_builds_and_passes_its_scenario() {
    for language in ["rust", "python", "js", "c"] {
        let rig = Rig::new(language, "released");
        rig.remove("tests/guard.toml");
        for (from, to) in [(language, ""), ("hookwell.toml", "hookwell.toml"), ("tests", "tests")] {
            rig.copy(&format!("{RELEASED}/guests/{from}"), to);
        }
        has(&rig.ok(&["test"]), &["1 scenario passed, 0 failed"]);
    }
}

#[test]
fn the_printed_contract_is_the_whole_one_with_its_comments() {
    let printed = Rig::empty().ok(&["inspect", "--wit"]);
    let (mut of_print, mut of_files) = (Resolve::default(), Resolve::default());
    of_print.push_str("printed.wit", &printed).unwrap();
    of_files.push_path(checkout("wit")).unwrap();
    assert_eq!(promises(&of_print), promises(&of_files));
    has(&printed, &["/// "]);
}
