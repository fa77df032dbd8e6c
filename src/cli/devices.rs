//! `throwlight devices`

use super::terminal;
use crate::gpu::Gpu;
use crate::media::clip::cameras;
use crate::output::{list_displays, list_speakers};
use crate::problem::{Error, Printable};
use crate::signal::device::{list_midi_ports, list_sound_inputs};

fn section(title: &str, rows: Vec<String>) -> String {
    let numbered: String =
        rows.iter().zip(1..).map(|(row, number)| format!("\n  {number}  {}", Printable(row))).collect();
    format!("{title}:{}", if rows.is_empty() { "\n  none" } else { &numbered })
}

pub fn run() -> Result<(), Error> {
    let adapters = pollster::block_on(Gpu::instance().enumerate_adapters(wgpu::Backends::all()));
    let describe_gpu = |adapter: &wgpu::Adapter| {
        let info = adapter.get_info();
        let kind = match info.device_type {
            wgpu::DeviceType::Cpu => "software",
            wgpu::DeviceType::IntegratedGpu => "integrated",
            wgpu::DeviceType::DiscreteGpu => "discrete",
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => "other",
        };
        format!("{}  {kind}, {}, {}", info.name, info.backend, info.driver_info)
    };
    let (displays, default) = list_displays().unwrap_or_default();
    let displays = displays.iter().enumerate().map(|(index, display)| {
        let rate = display.refresh_hertz.map_or_default(|hertz| format!(" at {hertz:.2} Hz"));
        let mark = if Some(index) == default { "  (default)" } else { "" };
        format!("{}  {}x{}{rate}{mark}", display.name, display.size.x, display.size.y)
    });
    terminal::result(section("GPUs", adapters.iter().map(describe_gpu).collect()))?;
    terminal::result(section("Displays", displays.collect()))?;
    terminal::result(section("Sound outputs", list_speakers()))?;
    terminal::result(section("Sound inputs", list_sound_inputs()))?;
    terminal::result(section("MIDI ports", list_midi_ports()))?;
    terminal::result(section("Cameras", cameras())).map(drop)
}
