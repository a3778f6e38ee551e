//! A path leads to a file inside a root or to an error, and nothing outside is asked about.
//!
//! The input's first line is the path. The next ones are the targets of the links in the tree.
#![no_main]

use paths::{Entry, Kind, Location, Obstacle, Tree};
use shared::types::Options;
use view_image_fuzz::assert_one_line;

/// Each root holds these. `Location` sees to it that nothing else can be named.
const NODES: [(&str, Kind); 10] = [
    (".", Kind::Directory),
    ("a.png", Kind::File),
    ("a b.png", Kind::File),
    ("d", Kind::Directory),
    ("d/a.png", Kind::File),
    ("d/e\u{301} 1\u{202f}PM.png", Kind::File),
    ("d/l", Kind::Link),
    ("fifo", Kind::Other),
    ("l", Kind::Link),
    ("m", Kind::Link),
];

struct Planted<'a> {
    roots: [String; 3],
    targets: Vec<&'a str>,
}

fn kind_of(path: &str) -> Option<Kind> {
    let node = NODES.iter().find(|(name, _)| *name == path);
    node.map(|(_, kind)| *kind)
}

/// A host would follow a link or a `..` in what it is asked, and so leave the root.
fn checked(location: &Location) -> &str {
    let path = &*location.path;
    let is_name = |name: &str| !matches!(name, "" | "." | "..") && !name.contains('\0');
    assert!(path == "." || path.split('/').all(is_name), "{path:?}");
    for (end, _) in path.match_indices('/') {
        assert_ne!(kind_of(&path[..end]), Some(Kind::Link), "{path:?}");
    }
    path
}

impl Tree for Planted<'_> {
    fn roots(&self) -> &[String] {
        &self.roots
    }

    fn kind(&self, location: &Location) -> Result<Option<Kind>, Obstacle> {
        Ok(kind_of(checked(location)))
    }

    fn read_link(&self, location: &Location) -> Result<String, Obstacle> {
        let mut links = NODES.iter().filter(|(_, kind)| *kind == Kind::Link);
        let index = links.position(|(name, _)| *name == checked(location));
        let target = self.targets.get(index.expect("it is a link"));
        target.map(ToString::to_string).ok_or(Obstacle::Escape)
    }

    fn list(&self, directory: &Location, limit: usize) -> Result<Vec<Entry>, Obstacle> {
        let entries = NODES[1..].iter().filter_map(|&(path, kind)| {
            let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
            let name = name.to_owned();
            (parent == checked(directory)).then_some(Entry { name, kind })
        });
        Ok(entries.take(limit).collect())
    }
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.split('\n');
    let path = lines.next().unwrap_or_default();
    let tree = Planted {
        roots: ["/r", "/r/d/inner", "/mnt/e/t"].map(str::to_owned),
        // No file system holds a link with NUL in it.
        targets: lines.filter(|target| !target.contains('\0')).collect(),
    };
    let options = Options {
        home: Some("/r/d".to_owned()),
        working_directory: Some("/mnt/e".to_owned()),
        ..Options::default()
    };
    match paths::resolve(&tree, path, Some(&options)) {
        Ok(file) => assert_eq!(kind_of(checked(&file.location)), Some(Kind::File)),
        Err(error) => assert_one_line(&error.message),
    }
});
