//! Reads a program's settings from its flags and the environment.

use std::env;

use clap::{
    Arg, Command, Parser,
    error::{ContextKind, ContextValue, ErrorKind},
};

/// Like `P::parse()`, but an error also names the variable that a bad value came from, and a
/// misspelt variable stops the program. Otherwise `AGUI_REDSI` would leave a node on a store of its
/// own.
///
/// ```
/// #[derive(clap::Parser)]
/// struct Arguments {
///     #[command(flatten)]
///     gateway: agui_gateway::Config,
/// }
///
/// let Arguments { gateway } = agui_gateway::settings();
/// gateway.log.init();
/// ```
pub fn settings<P: Parser>() -> P {
    let mut command = P::command();
    // Only a command that is built can name its arguments.
    command.build();
    let arguments = arguments(&command);
    if let Some((wrong, right)) = misspelt(&arguments) {
        let message = format!("{wrong} is not a setting; did you mean {right}?\n");
        clap::Error::raw(ErrorKind::UnknownArgument, message).exit();
    }
    P::try_parse().unwrap_or_else(|mut error| {
        if let Some(flag) = error.get(ContextKind::InvalidArg).map(ToString::to_string)
            && let Some(argument) = arguments.iter().find(|it| it.to_string() == flag)
            && let Some(variable) = variable(argument).filter(|name| env::var_os(name).is_some())
        {
            let both = ContextValue::String(format!("{flag}' or '{variable}"));
            error.insert(ContextKind::InvalidArg, both);
        }
        error.exit()
    })
}

fn arguments(command: &Command) -> Vec<&Arg> {
    command.get_arguments().chain(command.get_subcommands().flat_map(arguments)).collect()
}

fn variable(argument: &Arg) -> Option<&str> {
    argument.get_env()?.to_str()
}

/// Only a near miss counts, since others set variables too: Kubernetes has `AGUI_PORT` for a service
/// of that name.
fn misspelt<'a>(arguments: &[&'a Arg]) -> Option<(String, &'a str)> {
    let known: Vec<_> = arguments.iter().filter_map(|argument| variable(argument)).collect();
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| !known.contains(&&**name)).find_map(|name| {
        let capitals = name.to_uppercase();
        let is_meant = |known: &&&str| {
            strsim::osa_distance(&capitals, known) <= 1
                || capitals.strip_suffix("_URL") == Some(known)
        };
        let meant = known.iter().filter(|it| it.starts_with("AGUI_")).find(is_meant)?;
        env::var_os(meant).is_none().then_some((name, *meant))
    })
}
