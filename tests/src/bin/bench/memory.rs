//! Guest memory. The cap is on the sum of a call's instances, so the least cap under which a view
//! comes out the same is what that view needs.

use anyhow::{Context, Result};
use view_image::{Limits, View};

use crate::table::{Table, Target, number};
use crate::{inputs, ours};

const MIB: u64 = 1 << 20;

pub fn run() -> Result<()> {
    let mut table = Table::new(["File", "Its size", "Memory", "Target", "Result"]);
    // Each with its target in MiB, and whether the file's size is added to that.
    for (name, allowed) in [
        (inputs::PHOTO, Some((64, false))),
        (inputs::PROGRESSIVE_PHOTO, None),
        (inputs::SCREEN_4K, Some((64, false))),
        ("screen-3840x2160-interlaced.png", None),
        (inputs::HUGE[0], Some((256, true))),
        (inputs::HUGE[1], Some((256, true))),
    ] {
        let bytes = inputs::drawn(name)?.metadata()?.len();
        let target = allowed.map_or(Target::None, |(mib, adds_file)| {
            Target::AtMost((mib + u64::from(adds_file) * bytes / MIB) as f64)
        });
        let least = least_cap(name)?;
        let [bound, result] = target.judge(least as f64, "");
        let size = number(bytes as f64 / MIB as f64);
        table.row([name.into(), size, least.to_string(), bound, result]);
    }
    table.print("The least memory cap that gives the same picture, in MiB.");
    Ok(())
}

fn least_cap(name: &str) -> Result<u64> {
    let default = Limits::default().memory_bytes / MIB;
    let expected = view_within(name, default)?.context("the default cap is too low")?;
    let is_enough = |mib| anyhow::Ok(view_within(name, mib)?.as_ref() == Some(&expected));
    // A refusal is quicker than a picture, so the search comes from below.
    let (mut too_little, mut enough) = (0, 8);
    while enough < default && !is_enough(enough)? {
        (too_little, enough) = (enough, 2 * enough);
    }
    while enough - too_little > 1 {
        let middle = too_little.midpoint(enough);
        if is_enough(middle)? {
            enough = middle;
        } else {
            too_little = middle;
        }
    }
    Ok(enough)
}

fn view_within(name: &str, mib: u64) -> Result<Option<View>> {
    let limits = Limits {
        memory_bytes: mib * MIB,
        ..Limits::default()
    };
    let sandbox = ours::fitting_sandbox(ours::engine())?
        .limits(limits)
        .build()?;
    match sandbox.view_blocking(name, &ours::one_picture()) {
        Err(error) if error.kind() == "out-of-memory" => Ok(None),
        view => Ok(Some(view?)),
    }
}
