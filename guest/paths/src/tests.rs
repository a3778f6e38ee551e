use std::collections::BTreeMap;

use shared::types::{Alias, Fault};

use super::*;

/// Absolute paths. `a/` is a directory, `a -> b` a link, `a|` a FIFO and `a!` is off limits.
struct Fake {
    roots: Vec<String>,
    nodes: BTreeMap<String, (Kind, String)>,
}

fn tree(roots: &[&str], paths: &[&str]) -> Fake {
    let mut nodes = BTreeMap::new();
    for path in paths {
        let (path, kind, target) = match (path.split_once(" -> "), path.strip_suffix('|')) {
            (Some((path, target)), _) => (path, Kind::Link, target),
            (_, Some(path)) => (path, Kind::Other, ""),
            _ => (*path, Kind::File, ""),
        };
        for (end, _) in path.match_indices('/').skip(1) {
            nodes.insert(path[..end].to_owned(), (Kind::Directory, String::new()));
        }
        if !path.ends_with('/') {
            nodes.insert(path.to_owned(), (kind, target.to_owned()));
        }
    }
    let roots = roots.iter().map(ToString::to_string).collect();
    Fake { roots, nodes }
}

impl Fake {
    /// Also checks what `Location` promises.
    fn absolute(&self, location: &Location) -> String {
        let mut path = self.roots[location.root].trim_end_matches('/').to_owned();
        for name in location.path.split('/').filter(|_| location.path != ".") {
            assert!(
                !matches!(name, "" | "." | "..") && !name.contains('\0'),
                "{location:?}"
            );
            assert!(
                !matches!(self.nodes.get(&path), Some((Kind::Link, _))),
                "{location:?}"
            );
            path = format!("{path}/{name}");
        }
        path
    }

    fn resolve(&self, path: &str) -> Result<File, Error> {
        let options = Options {
            profile: None,
            max_side: None,
            scale_percent: None,
            region: None,
            page: None,
            last_page: None,
            budget: None,
            purpose: None,
            detail: None,
            limits: None,
            home: Some("/home/u".to_owned()),
            working_directory: Some("/cwd".to_owned()),
            aliases: Some(vec![Alias {
                path: "/shortcut".to_owned(),
                target: "/r".to_owned(),
            }]),
        };
        resolve(self, path, Some(&options))
    }

    #[track_caller]
    fn assert_finds(&self, file: &str, spellings: &[&str]) {
        for spelling in spellings {
            let found = self
                .resolve(spelling)
                .map(|file| self.absolute(&file.location));
            assert_eq!(found.as_deref(), Ok(file), "{spelling:?}");
        }
    }

    #[track_caller]
    fn assert_outside(&self, spellings: &[&str]) {
        for spelling in spellings {
            assert_eq!(
                self.fault(spelling),
                Fault::OutsideRoots(self.roots.clone()),
                "{spelling:?}"
            );
        }
    }

    #[track_caller]
    fn fault(&self, path: &str) -> Fault {
        self.resolve(path).expect_err(path).kind
    }
}

impl Tree for Fake {
    fn roots(&self) -> &[String] {
        &self.roots
    }

    fn kind(&self, location: &Location) -> Result<Option<Kind>, Obstacle> {
        if location.path.contains("!/") {
            return Err(Obstacle::Denied);
        }
        Ok(self.nodes.get(&self.absolute(location)).map(|node| node.0))
    }

    fn read_link(&self, location: &Location) -> Result<String, Obstacle> {
        Ok(self.nodes[&self.absolute(location)].1.clone())
    }

    fn list(&self, directory: &Location, limit: usize) -> Result<Vec<Entry>, Obstacle> {
        let prefix = format!("{}/", self.absolute(directory));
        let entries = self.nodes.iter().filter_map(|(path, (kind, _))| {
            let name = path
                .strip_prefix(&prefix)
                .filter(|name| !name.contains('/'))?;
            Some(Entry {
                name: name.to_owned(),
                kind: *kind,
            })
        });
        Ok(entries.take(limit).collect())
    }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

#[test]
fn dots_and_slashes_mean_what_they_do_in_a_shell() {
    let tree = tree(
        &["/r"],
        &[
            "/r/a.png",
            "/r/sub/",
            "/r/deep/er/",
            "/r/deep/b.png",
            "/r/hop -> deep/er",
        ],
    );
    tree.assert_finds(
        "/r/a.png",
        &[
            "a.png",
            "./a.png",
            "sub/../a.png",
            "/r/a.png",
            "//r//./a.png",
            "../r/a.png",
            "/../r/a.png",
            "a.png/",
        ],
    );
    tree.assert_finds("/r/deep/b.png", &["hop/../b.png"]);
    assert!(matches!(tree.fault("a.png/../a.png"), Fault::NotFound(_)));
}

#[test]
fn pasted_forms_are_unwrapped() {
    tree(&["/home/u"], &["/home/u/d/it's (1).png"]).assert_finds(
        "/home/u/d/it's (1).png",
        &[
            " d/it's (1).png\r\n",
            "\u{202a}d/it's (1).png",
            "@d/it's (1).png",
            "@\"d/it's (1).png\"",
            "`d/it's (1).png`",
            "“d/it's (1).png”",
            "<d/it's (1).png>",
            r"'d/it'\''s (1).png' ",
            r"d/it\'s\ \(1\).png",
            r"d\it's (1).png",
            r".\d\it's (1).png",
            "d/it's%20(1).png",
            "~/d/it's (1).png",
            "\"~/d/it's (1).png\"",
            "~/\"d/it's (1).png\"",
            "$HOME/d/it's (1).png",
            "file:///home/u/d/it%27s%20%281%29.png",
            "FILE://localhost/home/u/d/it's (1).png",
            "file:/home/u/d/it's%20(1).png",
            r"\\wsl.localhost\Ubuntu\home\u\d\it's (1).png",
            "file://wsl$/Ubuntu/home/u/d/it's%20(1).png",
        ],
    );
}

#[test]
fn a_url_is_decoded_exactly_once() {
    let tree = tree(&["/r"], &["/r/a b.png", "/r/a%20b.png"]);
    tree.assert_finds("/r/a b.png", &["file:///r/a%20b.png"]);
    tree.assert_finds("/r/a%20b.png", &["file:///r/a%2520b.png", "a%20b.png"]);
}

#[test]
fn a_name_can_be_copied_from_a_message() {
    let name = "a\"\n\u{202e}\\.png";
    let path = format!("/r/{name}");
    tree(&["/r"], &[&path]).assert_finds(&path, &[&shared::wording::quote(name)]);
}

#[test]
fn a_drive_is_looked_for_where_wsl_and_git_bash_put_it() {
    let spellings = [
        r"E:\t\a.png",
        "e:/t/a.png",
        r#""E:\t\a.png""#,
        r"E:\\t\\a.png",
        r"\\?\E:\t\a.png",
        "file:///E:/t/a.png",
    ];
    tree(&["/mnt/e"], &["/mnt/e/t/a.png"]).assert_finds("/mnt/e/t/a.png", &spellings);
    tree(&["/e/t"], &["/e/t/a.png"]).assert_finds("/e/t/a.png", &spellings);
    tree(&["/r"], &["/mnt/e/t/a.png"]).assert_outside(&spellings);
    assert!(matches!(
        tree(&["/mnt/e"], &[]).fault(spellings[0]),
        Fault::NotFound(_)
    ));
}

#[test]
fn a_look_alike_is_found_and_called_by_its_real_name() {
    let real = "Capture\u{301}s/l\u{2019}ecran \u{2013} 9.41\u{202f}PM.PNG";
    let tree = tree(&["/r"], &[&format!("/r/{real}")]);
    for typed in [
        "Capturés/l'ecran - 9.41 PM.PNG",
        r"capturés/l\'ecran\ -\ 9.41\ pm.png",
    ] {
        assert_eq!(tree.resolve(typed).unwrap().name, real);
    }
}

#[test]
fn the_same_appearance_beats_another_case() {
    tree(&["/r"], &["/r/a\u{a0}b.png", "/r/A b.png"]).assert_finds("/r/a\u{a0}b.png", &["a b.png"]);
}

#[test]
fn two_look_alikes_are_offered_and_neither_is_chosen() {
    let tree = tree(&["/r"], &["/r/a\u{a0}b.png", "/r/a\u{202f}b.png"]);
    assert_eq!(
        tree.fault("a b.png"),
        Fault::NotFound(strings(&["a\u{a0}b.png", "a\u{202f}b.png"]))
    );
}

#[test]
fn a_roots_own_name_may_look_alike_but_not_differ_in_case() {
    let tree = tree(&["/cafe\u{301}/r"], &["/cafe\u{301}/r/a.png"]);
    tree.assert_finds("/cafe\u{301}/r/a.png", &["/café/r/a.png"]);
    tree.assert_outside(&["/café/R/a.png"]);
}

#[test]
fn an_exact_name_in_a_later_root_beats_a_look_alike_in_the_first() {
    let tree = tree(
        &["/r", "/s"],
        &["/r/A.png", "/s/a.png", "/r/both.png", "/s/both.png"],
    );
    tree.assert_finds("/s/a.png", &["a.png"]);
    tree.assert_finds("/r/both.png", &["both.png"]);
}

#[test]
fn the_working_directory_is_tried_after_the_roots() {
    let tree = tree(&["/cwd/shots"], &["/cwd/shots/a.png", "/cwd/b.png"]);
    tree.assert_finds("/cwd/shots/a.png", &["a.png", "shots/a.png"]);
    assert!(matches!(tree.fault("b.png"), Fault::NotFound(_)));
}

#[test]
fn a_root_with_a_relative_name_holds_no_absolute_path() {
    let tree = tree(&["."], &["./a.png"]);
    assert!(resolve(&tree, "a.png", None).is_ok());
    for path in ["/a.png", "../a.png", "~/a.png"] {
        assert_eq!(
            resolve(&tree, path, None).unwrap_err().kind,
            Fault::OutsideRoots(strings(&["."]))
        );
    }
}

#[test]
fn an_inner_root_hides_what_the_outer_one_has_there() {
    let tree = tree(&["/r", "/r/x/inner"], &["/r/x/inner/a.png"]);
    let location = tree.resolve("x/inner/a.png").unwrap().location;
    assert_eq!((location.root, location.path.as_str()), (1, "a.png"));
}

#[test]
fn links_lead_anywhere_inside_the_roots() {
    let tree = tree(
        &["/r", "/s"],
        &[
            "/s/a.png",
            "/r/rel -> ../s/a.png",
            "/r/abs -> /s/a.png",
            "/r/chain -> /shortcut/rel",
            "/r/dir -> /s",
        ],
    );
    tree.assert_finds(
        "/s/a.png",
        &["rel", "abs", "chain", "dir/a.png", "/shortcut/abs"],
    );
}

#[test]
fn every_way_out_is_refused() {
    let paths = [
        "/r/out -> /r2/a.png",
        "/r/up -> ..",
        "/r/Out",
        "/r2/a.png",
        "/home/u/a.png",
    ];
    tree(&["/r"], &paths).assert_outside(&[
        "/r2/a.png",
        "../r2/a.png",
        "out",
        "up/r2/a.png",
        "up",
        "..",
        "/",
        "~",
        "~/a.png",
        "'/r2/a.png'",
        r"..\r2\a.png",
        "%2e%2e/r2/a.png",
        "file:///r2/a.png",
        "/shortcut/../r2/a.png",
    ]);
}

#[test]
fn what_cannot_be_reached_says_why() {
    let tree = tree(
        &["/r"],
        &[
            "/r/a -> b",
            "/r/b -> a",
            "/r/gone -> nothing",
            "/r/pipe|",
            "/r/locked!/a.png",
        ],
    );
    assert_eq!(tree.fault("a"), Fault::InvalidPath);
    assert!(
        tree.resolve("gone")
            .unwrap_err()
            .message
            .contains("leads to nothing")
    );
    assert_eq!(tree.fault("pipe"), Fault::NotAFile);
    assert_eq!(tree.fault("locked!/a.png"), Fault::Unreadable);
}

#[test]
fn text_that_is_no_path_is_refused_briefly() {
    let tree = tree(&["/r"], &[]);
    let long_data = format!("data:image/png;base64,{}", "A".repeat(1 << 20));
    for text in [
        "",
        " \n",
        "a\0.png",
        "https://example.com/a.png",
        "'s3://b/a.png'",
        &long_data[..900],
        &long_data,
    ] {
        let error = tree.resolve(text).unwrap_err();
        assert_eq!(error.kind, Fault::InvalidPath);
        assert!(error.message.len() < 200, "{}", error.message);
    }
}

#[test]
fn a_missing_file_names_what_was_probably_meant() {
    let tree = tree(
        &["/r"],
        &[
            "/r/chart.png",
            "/r/chart.py",
            "/r/zebra.png",
            "/r/out/deep/loss.png",
            "/r/charts.png -> /secret.png",
        ],
    );
    for (typed, meant) in [
        ("chrat.png", &["chart.png", "chart.py"][..]),
        ("chart.jpg", &["chart.png", "chart.py"]),
        ("/r/zebra", &["/r/zebra.png"]),
        ("loss.png", &["out/deep/loss.png"]),
        ("otu/deep/loss.png", &["out/deep/loss.png"]),
        ("unrelated.png", &[]),
    ] {
        assert_eq!(
            tree.fault(typed),
            Fault::NotFound(strings(meant)),
            "{typed}"
        );
    }
}

#[test]
fn a_directory_lists_the_images_that_can_be_viewed() {
    let tree = tree(
        &["/r"],
        &[
            "/r/d/b.JPG",
            "/r/d/._b.JPG",
            "/r/d/a.png -> b.JPG",
            "/r/d/out.png -> /x.png",
            "/r/d/notes.txt",
        ],
    );
    assert_eq!(
        tree.fault("d/"),
        Fault::IsDirectory(strings(&["d/a.png", "d/b.JPG", "d/._b.JPG"]))
    );
    assert!(
        tree.resolve(".")
            .unwrap_err()
            .message
            .ends_with("subdirectories: \"d\".")
    );
}

/// `Fake::absolute` checks each question that the tree is asked.
#[test]
fn no_mix_of_tokens_gives_anything_but_a_file_in_a_root() {
    const TOKENS: [&str; 14] = [
        "/", "..", "r", "2", "d", "a", "up", "'", "\\", "%2f", "%00", "~", "file:", "É",
    ];
    let tree = tree(
        &["/r"],
        &[
            "/r/a",
            "/r/d/a",
            "/r/d/up -> ../..",
            "/r/up -> /r2",
            "/r2/a",
        ],
    );
    let mut found = 0;
    for code in 0..TOKENS.len().pow(4) {
        let path: String = (0..4)
            .map(|place| TOKENS[code / TOKENS.len().pow(place) % TOKENS.len()])
            .collect();
        if let Ok(file) = tree.resolve(&path) {
            assert!(
                matches!(tree.absolute(&file.location).as_str(), "/r/a" | "/r/d/a"),
                "{path}"
            );
            found += 1;
        }
    }
    assert!(found > 10);
}
