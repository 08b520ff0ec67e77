//! STL, as text or binary. Its normals are ignored, since they are often wrong, and its triangles are flat.

use glam::Vec3;
use optimesh::indexgenerator::generate_vertex_remap;

use super::reader::{Piece, Reader, without_byte_order_mark};
use crate::{
    asset::{MeshData, Topology},
    import::{Fault, Result},
};

const HEADER_BYTES: usize = 80;
const TRIANGLE_BYTES: usize = 50;

pub fn read(reader: &mut Reader<'_>, bytes: &[u8]) -> Result<Vec<Piece>> {
    // Many binary files start with "solid" too. But the count that follows the header has a zero byte.
    let unmarked = without_byte_order_mark(bytes);
    let is_text = unmarked.trim_ascii_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"solid"))
        && !bytes.iter().take(HEADER_BYTES + 4).any(|&byte| byte == 0);
    let plain = if is_text { plain_text(unmarked) } else { plain_binary(bytes)? };
    reader.spend(plain.len() as u64 * 2)?;
    let place = if is_text { "the STL text" } else { "the binary STL" };
    let solids = mesh_loader::stl::from_slice(&plain).map_err(|error| Fault::at(place, error))?.meshes;

    let corners: Vec<_> = solids.iter().flat_map(|solid| &solid.vertices).copied().map(Vec3::from).collect();
    if corners.is_empty() {
        return Ok(Vec::new());
    }
    let mut indices = vec![0; corners.len()];
    let count = generate_vertex_remap(&mut indices, None, bytemuck::cast_slice(&corners), size_of::<Vec3>());
    let mut positions = vec![Vec3::ZERO; count];
    indices.iter().zip(corners).for_each(|(&index, corner)| positions[index as usize] = corner);
    Ok(reader.piece("", MeshData::new(Topology::Triangles, positions, indices), None)?.into_iter().collect())
}

/// The parser wants lower case, a name of ASCII after each `solid`, and nothing after the last line.
fn plain_text(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
        let word = line.trim_ascii_start();
        let keyword = [&b"solid"[..], b"endsolid"]
            .into_iter()
            .find(|own| word.get(..own.len()).is_some_and(|start| start.eq_ignore_ascii_case(own)));
        match keyword {
            Some(keyword) => plain.extend([keyword, b" part\n"].concat()),
            // Some programs print a degenerate normal as `-1.#IND`.
            None if word.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"facet")) => {
                plain.extend(b"facet normal 0 0 0\n")
            }
            None => plain.extend(line.iter().filter(|&&byte| byte != 0 && byte != 0x1a).map(u8::to_ascii_lowercase)),
        }
    }
    plain
}

/// Without its header's text, or any padding after its triangles.
fn plain_binary(bytes: &[u8]) -> Result<Vec<u8>> {
    let Some((count, triangles)) = bytes.get(HEADER_BYTES..).and_then(<[u8]>::split_first_chunk::<4>) else {
        return Err(Fault::Unsupported("it is not an STL file: it is too short for a header".into()));
    };
    let (claimed, held) = (u32::from_le_bytes(*count) as usize, triangles.len() / TRIANGLE_BYTES);
    if claimed > held {
        let why = format!(
            "it counts {claimed} triangles, and the file ends after {held}: it is cut short, or is no STL file"
        );
        return Err(Fault::at("the header", why));
    }
    // Programs that stream their triangles leave the count at 0.
    let kept = if claimed == 0 { held } else { claimed };
    Ok([&[0; HEADER_BYTES + 4], &triangles[..kept * TRIANGLE_BYTES]].concat())
}
