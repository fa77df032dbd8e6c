//! The `throwlight` program.

fn main() -> std::process::ExitCode {
    throwlight::play(throwlight::Show::new())
}
