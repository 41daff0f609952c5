//! `cargo xtask dev`, `cargo xtask test` and `cargo xtask build`.

fn main() -> std::process::ExitCode {
    agui_xtask::run(agui_xtask::commands)
}
