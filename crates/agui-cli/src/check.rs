//! `agui check`: finds what is wrong in a file, and says where.

use std::{
    io::{self, Write},
    ops::ControlFlow,
};

use anyhow::{Result, bail};

use crate::file::{Item, Purpose, Source, Weight};

/// More would not help anyone to mend them.
const MOST_PROBLEMS: usize = 100;

pub fn run(source: &Source) -> Result<()> {
    let (mut errors, mut warnings) = (0, 0);
    let totals = source.read(Purpose::Check, |item| {
        let Item::Problem(problem) = item else { return ControlFlow::Continue(()) };
        let (count, label) = match problem.weight {
            Weight::Remark => (&mut warnings, "warning"),
            _ => (&mut errors, "error"),
        };
        *count += 1;
        if *count <= MOST_PROBLEMS {
            _ = writeln!(io::stderr(), "{label}: {}", source.describe(&problem));
        }
        if errors < MOST_PROBLEMS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;

    let (name, lines) = (source.name(), count(totals.frames, "frame"));
    match errors {
        0 => {}
        MOST_PROBLEMS => {
            bail!("{name} has {errors} errors in its first {lines}; the rest is unread")
        }
        _ => bail!("{name} has {} in {lines}", count(errors, "error")),
    }
    let kind = if totals.is_recording { "a recording of " } else { "" };
    let rest = if warnings > 0 { format!(", {}", count(warnings, "warning")) } else { "".into() };
    _ = writeln!(io::stdout(), "{name} is ok: {kind}{lines}{rest}");
    Ok(())
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
