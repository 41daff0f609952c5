//! The flags for forms and for slots' schemas.

use std::{error::Error, fs, str::FromStr};

use agui_gateway::Builder;
use anyhow::{Context, Result};

#[derive(clap::Args)]
pub struct FormFlags {
    /// Refuse content for this slot unless the JSON Schema in the file accepts it
    #[arg(long, value_name = "SLOT=FILE")]
    slot_schema: Vec<String>,

    /// Render the messages of forms in this language with the wording in the JSON file
    #[arg(long, value_name = "LANG=FILE")]
    messages: Vec<String>,
}

impl FormFlags {
    pub fn add_to(&self, mut builder: Builder) -> Result<Builder> {
        for argument in &self.slot_schema {
            let (slot, schema) = named_file(argument)?;
            builder = builder.slot_schema(slot, schema);
        }
        for argument in &self.messages {
            let (language, messages) = named_file(argument)?;
            builder = builder.messages(language, messages);
        }
        Ok(builder)
    }
}

fn named_file<T: FromStr<Err: Error + Send + Sync + 'static>>(argument: &str) -> Result<(&str, T)> {
    let (name, file) =
        argument.split_once('=').context(format!("`{argument}` is not NAME=FILE"))?;
    let text = fs::read_to_string(file).context(format!("cannot read {file}"))?;
    Ok((name, text.trim_start_matches('\u{feff}').parse().context(format!("{file} is not JSON"))?))
}
