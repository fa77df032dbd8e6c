//! Holds Throwlight to its speed targets. Run it on an idle Linux machine:
//! `cargo bench`, or `cargo bench -- floor` for those whose name holds a word.

#[cfg(feature = "video")]
mod clips;
#[cfg(feature = "console")]
mod console;
mod effects;
mod floor;
mod graph;
#[cfg(feature = "video")]
mod interfaces;
mod layers;
mod live;
mod mapping;
mod measure;
mod remote;
mod running;
mod wiring;
mod worlds;

use std::process::ExitCode;

use measure::Report;

type Benchmark = fn(&mut Report);

const BENCHMARKS: &[(&str, Benchmark)] = &[
    // First, while the allocator has no freed memory to hand out again.
    ("world-memory", worlds::memory),
    ("floor", layers::against_the_floor),
    ("own-work", layers::own_work),
    ("still", running::still_scene),
    ("cuts", running::random_cuts),
    ("memory", running::memory),
    ("effects", effects::built_in),
    ("isf", effects::isf_against_wgsl),
    ("shader-cache", effects::warm_start),
    ("transitions", effects::transitions),
    #[cfg(feature = "video")]
    ("clip-layers", clips::four_layers),
    #[cfg(feature = "video")]
    ("clip-stalls", clips::cuts_and_loops),
    #[cfg(feature = "video")]
    ("clip-library", clips::library),
    #[cfg(feature = "video")]
    ("mixed", interfaces::mixed),
    #[cfg(feature = "video")]
    ("many-scenes", interfaces::many_scenes),
    #[cfg(feature = "video")]
    ("writing", interfaces::writing),
    ("wiring", wiring::connections),
    ("world-work", worlds::own_work),
    ("world-wires", worlds::wired),
    ("world-start", worlds::start_up),
    ("colour-chain", graph::colour_chain),
    ("reload", graph::reload),
    ("mapping", mapping::surfaces_and_blends),
    ("osc-flood", remote::osc_flood),
    ("http", remote::http_answers),
    #[cfg(feature = "video")]
    ("sound", live::sound),
    ("check", live::check_against_run),
    #[cfg(feature = "console")]
    ("console-layout", console::layout),
    #[cfg(feature = "console")]
    ("console-idle", console::idle),
];

fn main() -> ExitCode {
    if let Some(file) = std::env::var_os(worlds::PARSE_ONLY) {
        println!("{}", worlds::parse_ms(file.as_ref()));
        return ExitCode::SUCCESS;
    }
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut report = Report::default();
    for (name, benchmark) in BENCHMARKS {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            benchmark(&mut report);
        }
    }
    if report.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
