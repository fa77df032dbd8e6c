//! The `throwlight` program.

fn main() -> std::process::ExitCode {
    // Outside a desktop, a layer of Mesa's looks for Wayland and prints a false "error:" on every run.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        #[expect(unsafe_code)]
        // SAFETY: no other thread has started yet.
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    throwlight::play(throwlight::Show::new())
}
