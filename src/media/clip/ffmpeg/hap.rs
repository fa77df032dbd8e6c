//! HAP frames: undoes the Snappy stage and leaves the blocks for the GPU.

use std::sync::Arc;

use crate::media::clip::{Blocks, Format, Layout, Picture, Plane, Texel};

const SEVERAL_TEXTURES: u8 = 0x0D;
// The high half of a texture's type, and each entry of a chunk's compressor table.
const STORED: u8 = 0xA;
const SNAPPY: u8 = 0xB;
const CHUNKED: u8 = 0xC;
// The sections that describe chunks.
const INSTRUCTIONS: u8 = 1;
const COMPRESSORS: u8 = 2;
const SIZES: u8 = 3;
const OFFSETS: u8 = 4;

/// The kind of HAP that a track's tag names.
pub fn blocks_of(tag: [u8; 4]) -> Option<Blocks> {
    Some(match &tag {
        b"Hap1" => Blocks::Opaque,
        b"Hap5" => Blocks::Alpha,
        b"HapY" => Blocks::Quality,
        b"HapM" => Blocks::QualityAlpha,
        b"HapA" => Blocks::AlphaOnly,
        b"Hap7" => Blocks::Bc7,
        _ => return None,
    })
}

struct Section<'a> {
    kind: u8,
    body: &'a [u8],
}

fn take_section<'a>(bytes: &mut &'a [u8]) -> Option<Section<'a>> {
    let (&[low, middle, high, kind], mut rest) = bytes.split_first_chunk()?;
    let mut size = u32::from_le_bytes([low, middle, high, 0]);
    if size == 0 {
        size = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
    }
    let body = rest.split_off(..size as usize)?;
    *bytes = rest;
    Some(Section { kind, body })
}

fn sections(mut bytes: &[u8]) -> impl Iterator<Item = Section<'_>> {
    std::iter::from_fn(move || take_section(&mut bytes))
}

/// Gives how much of `into` it has filled.
fn expand(compressor: u8, chunk: &[u8], into: &mut [u8]) -> Option<usize> {
    match compressor {
        STORED => into.get_mut(..chunk.len()).map(|into| into.copy_from_slice(chunk)).map(|()| chunk.len()),
        SNAPPY => snap::raw::Decoder::new().decompress(chunk, into).ok(),
        _ => None,
    }
}

fn expand_chunks(mut body: &[u8], into: &mut [u8]) -> Option<usize> {
    let instructions = take_section(&mut body).filter(|section| section.kind == INSTRUCTIONS)?;
    let table = |kind| sections(instructions.body).find(|section| section.kind == kind).map(|it| it.body);
    let word = |table: &[u8], index| Some(u32::from_le_bytes(*table.as_chunks().0.get(index)?) as usize);
    let (sizes, offsets, mut next, mut filled) = (table(SIZES)?, table(OFFSETS), 0, 0);
    for (index, compressor) in table(COMPRESSORS)?.iter().enumerate() {
        let start = offsets.map_or(Some(next), |offsets| word(offsets, index))?;
        next = start.checked_add(word(sizes, index)?)?;
        filled += expand(*compressor, body.get(start..next)?, &mut into[filled..])?;
    }
    Some(filled)
}

fn texel_of(kind: u8) -> Option<Texel> {
    Some(match kind & 0xF {
        0xB => Texel::Bc1,
        0xE | 0xF => Texel::Bc3,
        0x1 => Texel::Bc4,
        0xC => Texel::Bc7,
        _ => return None,
    })
}

fn texture(section: &Section<'_>, plane: Plane) -> Option<Vec<u8>> {
    let mut blocks = vec![0; plane.bytes()];
    let filled = match section.kind >> 4 {
        CHUNKED => expand_chunks(section.body, &mut blocks),
        compressor => expand(compressor, section.body, &mut blocks),
    };
    (filled? == blocks.len()).then_some(blocks)
}

/// For a GPU that cannot read blocks.
fn unpack(blocks: &[u8], texel: Texel, into: Plane) -> Vec<u8> {
    let (mut pixels, pitch) = (vec![0; into.bytes()], into.row_bytes());
    let (across, step) = (into.size.x as usize / 4, 4 * into.texel.block().1);
    for (index, block) in blocks.chunks_exact(texel.block().1).enumerate() {
        let corner = &mut pixels[index / across * 4 * pitch + index % across * step..];
        match texel {
            Texel::Bc1 => bcdec_rs::bc1(block, corner, pitch),
            Texel::Bc3 => bcdec_rs::bc3(block, corner, pitch),
            Texel::Bc4 => bcdec_rs::bc4(block, corner, pitch, false),
            _ => bcdec_rs::bc7(block, corner, pitch),
        }
    }
    pixels
}

/// `None` for a damaged frame.
pub fn decode(mut packet: &[u8], format: &Arc<Format>) -> Option<Arc<Picture>> {
    let Layout::Blocks { blocks, is_unpacked } = format.layout else { return None };
    let (whole, top) = (packet, take_section(&mut packet)?);
    let textures = if top.kind == SEVERAL_TEXTURES { top.body } else { whole };
    let plane = |(&texel, plane): (&Texel, Plane)| {
        let section = sections(textures).find(|section| texel_of(section.kind) == Some(texel))?;
        let packed = texture(&section, Plane { texel, ..plane })?;
        Some(if is_unpacked { unpack(&packed, texel, plane) } else { packed })
    };
    let planes = blocks.texels().iter().zip(format.planes()).map(plane);
    Some(Picture::new(format, planes.collect::<Option<Vec<_>>>()?))
}
