//! Joins components into one.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wac_graph::types::Package;
use wac_graph::{CompositionGraph, EncodeOptions, PackageId};

use crate::Component;

/// Serves each part's imports from the parts before it. The whole imports what is left, and exports
/// the interfaces with the given bare names, such as `images`.
pub(super) fn compose(parts: &[&Component], exports: &[&str]) -> Result<Vec<u8>> {
    let mut graph = CompositionGraph::new();
    let mut providers = HashMap::new();
    for part in parts {
        let package = register(&mut graph, part)?;
        let world = graph.types()[graph[package].ty()].clone();
        let instance = graph.instantiate(package);
        for import in world.imports.keys() {
            if let Some(&provider) = providers.get(import) {
                let interface = graph.alias_instance_export(provider, import)?;
                graph.set_instantiation_argument(instance, import, interface)?;
            }
        }
        providers.extend(world.exports.into_keys().map(|name| (name, instance)));
    }
    for wanted in exports {
        let (name, &provider) = providers
            .iter()
            .find(|(name, _)| name.split(['/', '@']).nth(1) == Some(wanted))
            .with_context(|| format!("no part exports `{wanted}`"))?;
        let interface = graph.alias_instance_export(provider, name)?;
        graph.export(interface, name)?;
    }
    encode(&graph)
}

/// Serves the imports of `socket` from the exports of `plug`, as `wac plug` does.
///
/// # Errors
///
/// Fails if `plug` exports nothing that `socket` imports.
pub fn plug(socket: &Component, plug: &Component) -> Result<Vec<u8>> {
    let mut graph = CompositionGraph::new();
    let socket = register(&mut graph, socket)?;
    let plug = register(&mut graph, plug)?;
    wac_graph::plug(&mut graph, vec![plug], socket)?;
    encode(&graph)
}

fn register(graph: &mut CompositionGraph, part: &Component) -> Result<PackageId> {
    let name = format!("view-image:{}", part.name);
    let package = Package::from_bytes(&name, None, part.wasm.clone(), graph.types_mut())?;
    Ok(graph.register_package(package)?)
}

fn encode(graph: &CompositionGraph) -> Result<Vec<u8>> {
    // Each part's code has been validated, and doing that again would take most of the time.
    Ok(graph.encode(EncodeOptions {
        validate: false,
        ..EncodeOptions::default()
    })?)
}
