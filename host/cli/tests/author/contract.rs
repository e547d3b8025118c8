//! Writes `docs/reference/contract.md` from the comments in `wit/`.

use wit_parser::{Docs, Function, Interface, InterfaceId, Resolve, Type, TypeDefKind, TypeId, WorldItem};

use crate::rig::checkout;

#[test]
fn the_reference_is_current() {
    snapbox::assert_data_eq!(page(), snapbox::Data::read_from(&checkout("docs/reference/contract.md"), None).raw());
}

fn page() -> String {
    let mut resolve = Resolve::default();
    let package = resolve.push_dir(checkout("wit")).unwrap().0;
    let (package, contract) = (&resolve.packages[package], Contract(&resolve));
    let world = |name: &str| &resolve.worlds[package.worlds[name]];
    let types = package.interfaces["types"];
    let interfaces = |items: Vec<&WorldItem>| -> Vec<_> {
        let id = |item: &WorldItem| if let WorldItem::Interface { id, .. } = item { Some(*id) } else { None };
        items.into_iter().filter_map(id).filter(|&id| id != types).collect()
    };
    let exports = interfaces(world("extension").exports.values().collect());
    let imports = interfaces(world("imports").imports.values().collect());

    let mut blocks = vec![
        "<!-- Made from wit/ by host/cli/tests/author/contract.rs. -->".into(),
        format!("# The contract: `{}`", package.name),
        prose(&package.docs),
    ];
    for (title, docs, ids) in
        [("Contributors", &world("extension").docs, exports), ("Imports", &world("imports").docs, imports)]
    {
        let links: Vec<_> = ids.iter().map(|&id| format!("[`{0}`](#{0})", contract.name(id))).collect();
        blocks.extend([format!("## {title}"), prose(docs), links.join(", ")]);
        for id in ids {
            blocks.push(format!("### `{}`", contract.name(id)));
            blocks.extend(contract.interface(&resolve.interfaces[id]));
        }
    }
    blocks.push("## Types".into());
    blocks.extend(contract.interface(&resolve.interfaces[types]));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// A comment with each paragraph and each item of a list on one line.
fn prose(docs: &Docs) -> String {
    let paragraph = |text: &str| text.split("\n- ").map(one_line).collect::<Vec<_>>().join("\n- ");
    docs.contents.as_deref().unwrap_or_default().split("\n\n").map(paragraph).collect::<Vec<_>>().join("\n\n")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn table(heading: &str, rows: impl Iterator<Item = (String, String, String)>) -> String {
    let rows = rows.map(|(name, of_type, docs)| format!("\n| `{name}` | {of_type} | {} |", one_line(&docs)));
    format!("| {heading} | |\n|---|---|---|{}", rows.collect::<String>())
}

struct Contract<'a>(&'a Resolve);

impl Contract<'_> {
    fn name(&self, id: InterfaceId) -> &str {
        self.0.interfaces[id].name.as_deref().unwrap()
    }

    fn interface(&self, interface: &Interface) -> Vec<String> {
        let mut blocks = vec![prose(&interface.docs)];
        if !interface.functions.is_empty() {
            blocks.push(table("Function | Signature", interface.functions.values().map(|it| self.function(it))));
        }
        blocks.extend(interface.types.iter().flat_map(|(name, &id)| self.definition(name, id)));
        blocks
    }

    fn function(&self, function: &Function) -> (String, String, String) {
        let parameters: Vec<_> =
            function.params.iter().map(|it| format!("{}: {}", it.name, self.spelt(&it.ty))).collect();
        let result = function.result.map_or(String::new(), |result| format!(" -> {}", self.spelt(&result)));
        (function.name.clone(), format!("`({}){result}`", parameters.join(", ")), prose(&function.docs))
    }

    fn definition(&self, name: &str, id: TypeId) -> Vec<String> {
        let definition = &self.0.types[id];
        let intro = |sort: &str| format!("**`{name}`**, {sort}. {}", prose(&definition.docs)).trim_end().to_owned();
        let row = |name: &String, of_type: Option<Type>, docs| {
            (name.clone(), of_type.map_or(String::new(), |it| format!("`{}`", self.spelt(&it))), prose(docs))
        };
        match &definition.kind {
            TypeDefKind::Record(record) => {
                let rows = record.fields.iter().map(|it| row(&it.name, Some(it.ty), &it.docs));
                vec![intro("a record"), table("Field | Type", rows)]
            }
            TypeDefKind::Variant(variant) => {
                let rows = variant.cases.iter().map(|it| row(&it.name, it.ty, &it.docs));
                vec![intro("one of these cases"), table("Case | Holds", rows)]
            }
            // What `use` brings in.
            TypeDefKind::Type(Type::Id(_)) => Vec::new(),
            TypeDefKind::Type(other) => vec![intro(&format!("a `{}`", self.spelt(other)))],
            other => panic!("cannot describe {other:?}"),
        }
    }

    /// A type as WIT writes it.
    fn spelt(&self, of_type: &Type) -> String {
        let Type::Id(id) = of_type else { return format!("{of_type:?}").to_lowercase() };
        let definition = &self.0.types[*id];
        let inner = match &definition.kind {
            _ if definition.name.is_some() => return definition.name.clone().unwrap_or_default(),
            TypeDefKind::List(item) | TypeDefKind::Option(item) => vec![Some(*item)],
            TypeDefKind::Result(result) => vec![result.ok, result.err],
            TypeDefKind::Tuple(tuple) => tuple.types.iter().copied().map(Some).collect(),
            other => panic!("cannot spell {other:?}"),
        };
        let inner: Vec<_> = inner.iter().map(|it| it.map_or("_".into(), |it| self.spelt(&it))).collect();
        format!("{}<{}>", definition.kind.as_str(), inner.join(", "))
    }
}
