//! The `remote` export: the path rules, for files that only the host can reach.

use paths::remote::{self, Known};
use paths::{Entry, Kind, Obstacle};
use shared::limits;
use shared::types::{Error, Options};

use crate::exports::view_image::tool::remote::{Candidate, EntryKind, Fact, Finding, Guest, Step};

impl Guest for crate::Files {
    fn next_step(
        path: String,
        roots: Vec<String>,
        facts: Vec<Fact>,
        options: Option<Options>,
    ) -> Result<Step, Error> {
        let max_bytes = limits::file_bytes(options.as_ref());
        let mut known = Known::default();
        for Fact {
            path: place,
            finding,
        } in facts
        {
            // Whatever is found out about a place ends the asking for its listing, except that it
            // is a directory.
            let mut listing = Some(None);
            let kind = match finding {
                Finding::Missing => Some(Ok(None)),
                Finding::LeadsTo(target) => {
                    known.targets.insert(place.clone(), target);
                    Some(Ok(Some(Kind::Link)))
                }
                Finding::Directory => {
                    listing = None;
                    Some(Ok(Some(Kind::Directory)))
                }
                Finding::TooLarge(bytes) => {
                    let (fault, problem) = limits::too_many_bytes(bytes, max_bytes);
                    return Err(Error::about(Some(&path), fault, problem));
                }
                Finding::Denied => Some(Err(Obstacle::Denied)),
                Finding::Failed => Some(Err(Obstacle::Failed("the sandbox reports a failure"))),
                Finding::Entries(entries) => {
                    let entries = entries.into_iter().map(|entry| Entry {
                        name: entry.name,
                        kind: kind(entry.kind),
                    });
                    listing = Some(Some(entries.filter(is_one_name).collect()));
                    Some(Ok(Some(Kind::Directory)))
                }
                Finding::Unlisted => None,
            };
            known.kinds.extend(kind.map(|kind| (place.clone(), kind)));
            known
                .listings
                .extend(listing.map(|listing| (place, listing)));
        }
        Ok(
            match remote::next_step(&path, &roots, &known, options.as_ref())? {
                remote::Step::Read { path, name } => Step::ReadFile(Candidate {
                    path,
                    name,
                    max_bytes,
                }),
                remote::Step::List(directories) => Step::ListDirectories(directories),
            },
        )
    }
}

fn is_one_name(entry: &Entry) -> bool {
    !matches!(entry.name.as_str(), "" | "." | "..") && !entry.name.contains('/')
}

fn kind(kind: EntryKind) -> Kind {
    match kind {
        EntryKind::File => Kind::File,
        EntryKind::Directory => Kind::Directory,
        EntryKind::Link => Kind::Link,
        EntryKind::Other => Kind::Other,
    }
}
