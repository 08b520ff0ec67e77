//! Which source file uses which. Re-exports are followed to the file that defines the item. A method counts as its
//! type's, whichever file has its `impl` block.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree};

/// A module's path in its crate. The root's is empty.
pub type ModulePath = Vec<String>;

/// For each module, the modules that it uses, each with the names that it takes from there.
pub type Graph = BTreeMap<ModulePath, BTreeMap<ModulePath, BTreeSet<String>>>;

#[derive(Default)]
struct Module {
    /// The path behind each name that a `use` brings in.
    imports: BTreeMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
    /// The names that it may define. Those in the input of a macro at its top level count.
    definitions: BTreeSet<String>,
    /// Every path in its code, outside its `use` items.
    mentions: BTreeSet<Vec<String>>,
}

impl Module {
    fn add_use(&mut self, mut path: Vec<String>, tree: &UseTree) {
        match tree {
            UseTree::Path(tree) => {
                path.push(tree.ident.to_string());
                self.add_use(path, &tree.tree);
            }
            UseTree::Name(syn::UseName { ident: own @ ident })
            | UseTree::Rename(syn::UseRename { ident, rename: own, .. }) => {
                path.extend((ident != "self").then(|| ident.to_string()));
                let name = if own == "self" { path[path.len() - 1].clone() } else { own.to_string() };
                self.imports.insert(name, path);
            }
            UseTree::Glob(_) => self.globs.push(path),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_use(path.clone(), tree)),
        }
    }
}

/// Collects `a::b::c` wherever it stands, in macros too. Fields and methods after a dot are left out.
fn collect_paths(tokens: TokenStream, paths: &mut BTreeSet<Vec<String>>) {
    let (mut path, mut punctuation) = (Vec::new(), String::new());
    for token in tokens {
        match token {
            TokenTree::Punct(punct) => {
                punctuation.push(punct.as_char());
                continue;
            }
            TokenTree::Ident(name) if punctuation == "::" && !path.is_empty() => path.push(name.to_string()),
            TokenTree::Ident(name) => {
                paths.insert(std::mem::take(&mut path));
                path.extend((punctuation.trim_start_matches('?') != ".").then(|| name.to_string()));
            }
            TokenTree::Group(group) => collect_paths(group.stream(), paths),
            TokenTree::Literal(_) => {}
        }
        punctuation.clear();
    }
    paths.insert(path);
}

struct Crate(BTreeMap<ModulePath, Module>);

impl Crate {
    fn read(&mut self, path: ModulePath, file: &Path, folder: &Path) {
        let (mut module, text) = (Module::default(), std::fs::read_to_string(file).unwrap());
        for item in syn::parse_file(&text).unwrap().items {
            let name = match &item {
                Item::Use(item) => {
                    module.add_use(Vec::new(), &item.tree);
                    continue;
                }
                Item::Mod(item) if item.content.is_none() => {
                    let folder = folder.join(item.ident.to_string());
                    let file = if folder.join("mod.rs").exists() {
                        folder.join("mod.rs")
                    } else {
                        folder.with_extension("rs")
                    };
                    self.read([&path[..], &[item.ident.to_string()]].concat(), &file, &folder);
                    continue;
                }
                Item::Macro(item) => {
                    let mut names = BTreeSet::new();
                    collect_paths(item.mac.tokens.clone(), &mut names);
                    module
                        .definitions
                        .extend(names.into_iter().flatten().filter(|name| name.starts_with(char::is_uppercase)));
                    None
                }
                Item::Const(syn::ItemConst { ident, .. })
                | Item::Enum(syn::ItemEnum { ident, .. })
                | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
                | Item::Static(syn::ItemStatic { ident, .. })
                | Item::Struct(syn::ItemStruct { ident, .. })
                | Item::Trait(syn::ItemTrait { ident, .. })
                | Item::Type(syn::ItemType { ident, .. }) => Some(ident.to_string()),
                _ => None,
            };
            module.definitions.extend(name);
            collect_paths(item.to_token_stream(), &mut module.mentions);
        }
        self.0.insert(path, module);
    }

    /// The module that defines the item at a path, and the item's name; no name if the path is a module's.
    /// `None` for another crate's item or a local variable.
    fn resolve(&self, from: &[String], path: &[String], depth: u32) -> Option<(ModulePath, Option<String>)> {
        let Some((first, rest)) = path.split_first() else { return Some((from.into(), None)) };
        let (module, child) = (self.0.get(from).filter(|_| depth < 12)?, [from, std::slice::from_ref(first)].concat());
        let import = module.imports.get(first);
        match first.as_str() {
            "crate" => self.resolve(&[], rest, depth),
            "self" => self.resolve(from, rest, depth),
            "super" => self.resolve(from.split_last()?.1, rest, depth),
            _ if self.0.contains_key(&child) && !(rest.is_empty() && import.is_some()) => {
                self.resolve(&child, rest, depth)
            }
            _ if let Some(import) = import => self.resolve(from, &[import, rest].concat(), depth + 1),
            _ if let Some(found) = module.globs.iter().find_map(|glob| {
                let (source, None) = self.resolve(from, glob, depth + 6)? else { return None };
                self.resolve(&source, path, depth + 1)
            }) =>
            {
                Some(found)
            }
            _ => module.definitions.contains(first).then(|| (from.into(), Some(first.clone()))),
        }
    }
}

/// The graph of the crate whose root is this file.
pub fn import_graph(root: &Path) -> Graph {
    let mut all = Crate(BTreeMap::new());
    all.read(Vec::new(), root, root.parent().unwrap());
    let uses = |(path, module): (&ModulePath, &Module)| {
        let mut used = BTreeMap::<_, BTreeSet<_>>::new();
        for (source, name) in module.mentions.iter().filter_map(|mention| all.resolve(path, mention, 0)) {
            if let Some(name) = name.filter(|_| source != *path) {
                used.entry(source).or_default().insert(name);
            }
        }
        (path.clone(), used)
    };
    all.0.iter().map(uses).collect()
}

/// Describes each import that is part of a cycle. Within a folder, each subfolder counts as one node, so this finds the
/// cycles between folders too.
pub fn imports_in_cycles(graph: &Graph) -> Vec<String> {
    let siblings = |from: &ModulePath, to: &ModulePath| {
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        [from, to].map(|path| path[..path.len().min(shared + 1)].to_vec())
    };
    let edges = || graph.iter().flat_map(|(from, used)| used.iter().map(move |(to, names)| (from, to, names)));
    let mut next = BTreeMap::<_, BTreeSet<_>>::new();
    for [from, to] in edges().map(|(from, to, _)| siblings(from, to)) {
        next.entry((from.len().max(to.len()), from)).or_default().insert(to);
    }
    let leads_back = |[from, to]: [ModulePath; 2]| {
        let (level, mut seen, mut stack) = (from.len().max(to.len()), BTreeSet::new(), vec![to]);
        while let Some(node) = stack.pop() {
            if seen.insert(node.clone()) {
                stack.extend(next.get(&(level, node)).into_iter().flatten().cloned());
            }
        }
        seen.contains(&from)
    };
    let cyclic = edges().filter(|(from, to, _)| leads_back(siblings(from, to)));
    cyclic.map(|(from, to, names)| format!("{} uses {} for {names:?}", from.join("/"), to.join("/"))).collect()
}
