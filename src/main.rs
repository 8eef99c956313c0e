//! The `railcheck` executable.

fn main() -> std::process::ExitCode {
    railcheck::cli::main()
}
