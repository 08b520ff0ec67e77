//! Wavefront OBJ: polygons, lines and points, with a mesh for each group and material.

use std::{cell::RefCell, fmt::Write, io::Cursor};

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{
    faces::{Welder, triangulate},
    mtl,
    reader::{Piece, Reader, linear_from_srgb, text_of},
};
use crate::{
    asset::{MeshData, Topology},
    import::{Fault, Result, files::Files},
};

pub fn read(reader: &mut Reader<'_>, bytes: &[u8], files: &Files) -> Result<Vec<Piece>> {
    reader.spend(bytes.len() as u64 * 4)?;
    let text = text_of(bytes);
    let origin = reader.recenter(text.lines().filter_map(|line| point_of(line.strip_prefix("v ")?)));
    let (plain, line_ends) = plain_obj(&text, origin);
    let (mut rest, shared) = (Cursor::new(plain.as_bytes()), RefCell::new((&mut *reader, mtl::Libraries::default())));
    let parsed = tobj::load_obj_buf(&mut rest, &tobj::LoadOptions::default(), |path| {
        let (reader, libraries) = &mut *shared.borrow_mut();
        Ok(libraries.load(reader, files, &path.to_string_lossy()))
    });
    let (_, libraries) = shared.into_inner();
    let (groups, _) =
        parsed.map_err(|error| fault_of(error, line_ends.partition_point(|&end| end < rest.position()) + 1))?;

    let mut pieces = Vec::new();
    let materials = libraries.convert(reader)?;
    for group in &groups {
        let material = group.mesh.material_id.and_then(|index| materials.get(index));
        let name = if group.name == "unnamed_object" { "" } else { &group.name };
        for data in meshes_of(&group.mesh) {
            pieces.extend(reader.piece(name, data, material.cloned())?);
        }
    }
    Ok(pieces)
}

fn point_of(words: &str) -> Option<DVec3> {
    let mut numbers = words.split_whitespace().map(|word| word.parse().ok());
    Some(DVec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
}

fn fault_of(error: tobj::LoadError, line: usize) -> Fault {
    use tobj::LoadError::*;
    let what = match error {
        // These are found only where the group ends.
        FaceVertexOutOfBounds | FaceColorOutOfBounds => "vertex",
        FaceTexCoordOutOfBounds => "texture coordinate",
        FaceNormalOutOfBounds => "normal",
        _ => return Fault::at(format_args!("line {line}"), error),
    };
    Fault::at(
        format_args!("the group that ends at line {line}"),
        format_args!("a face uses a {what} that is not there"),
    )
}

/// The statements that the parser knows, in the forms that it knows, and where each of the file's lines ends in them.
fn plain_obj(text: &str, origin: DVec3) -> (String, Vec<u64>) {
    let (mut plain, mut line_ends, mut statement) = (String::with_capacity(text.len()), Vec::new(), String::new());
    let (mut vertices, mut normals, mut has_faces) = (0, 0, false);
    // If any vertex has a colour, the parser wants one for each. A negative one stands for none.
    let is_painted =
        |line: &str| line.starts_with("v ") && line.split_whitespace().take(7).flat_map(str::parse::<f32>).count() == 6;
    let no_color: &[&str] = if text.lines().any(is_painted) { &["-1"; 3] } else { &[] };
    for line in text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r')) {
        let is_continued = line.ends_with('\\') && !line.starts_with('#');
        statement += line.strip_suffix('\\').unwrap_or(line);
        statement.push(' ');
        if !is_continued {
            let (keyword, rest) = statement.trim().split_once(char::is_whitespace).unwrap_or((statement.trim(), ""));
            let words = || rest.split_whitespace().take_while(|word| !word.starts_with('#'));
            let mut put = |keyword: &str, words: &mut dyn Iterator<Item = &str>| {
                plain += keyword;
                words.for_each(|word| plain.extend([" ", word]));
                plain.push('\n');
            };
            (vertices, normals) = (vertices + usize::from(keyword == "v"), normals + usize::from(keyword == "vn"));
            has_faces |= matches!(keyword, "f" | "l" | "p");
            match keyword {
                // Some add an alpha to the colour.
                "v" => {
                    let moved = Some(rest).filter(|_| origin != DVec3::ZERO).and_then(point_of);
                    let moved = moved.map(|point| (point - origin).to_array().map(|number| number.to_string()));
                    let position = moved.iter().flatten().map(String::as_str).chain(words()).take(3);
                    match words().count() {
                        6.. => put(keyword, &mut position.chain(words().skip(3).take(3))),
                        3.. => put(keyword, &mut position.chain(no_color.iter().copied())),
                        _ => put(keyword, &mut words()),
                    }
                }
                // Some programs print a degenerate normal as `-nan(ind)`.
                "vn" if point_of(rest).is_none() => put(keyword, &mut ["0"; 3].into_iter()),
                "vn" => put(keyword, &mut words().take(3)),
                "vt" => put(keyword, &mut words().chain(["0"]).take(2)),
                "f" => put(keyword, &mut words()),
                "l" => words().zip(words().skip(1)).for_each(|(from, to)| put("f", &mut [from, to].into_iter())),
                "p" => words().for_each(|point| put("f", &mut [point].into_iter())),
                "usemtl" if rest.is_empty() => put(keyword, &mut ["none"].into_iter()),
                "o" | "g" | "mtllib" | "usemtl" => put(keyword, &mut [rest.trim()].into_iter()),
                _ => {}
            }
            statement.clear();
        }
        line_ends.push(plain.len() as u64);
    }
    // A file of vertices alone is a point cloud.
    for vertex in (1..=vertices).filter(|_| !has_faces) {
        _ = if normals == vertices { writeln!(plain, "f {vertex}//{vertex}") } else { writeln!(plain, "f {vertex}") };
    }
    (plain, line_ends)
}

/// A group's triangles, lines and points.
fn meshes_of(mesh: &tobj::Mesh) -> [MeshData; 3] {
    let mut meshes = [Topology::Points, Topology::Lines, Topology::Triangles]
        .map(|topology| MeshData::new(topology, Vec::new(), Vec::new()));
    let (mut welders, mut corners, mut first) = ([Welder::new(), Welder::new(), Welder::new()], Vec::new(), 0);
    let triangles = std::iter::repeat_n(3, if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { 0 });
    let color_scale = if mesh.vertex_color.iter().any(|&channel| channel > 1.5) { 255.0 } else { 1.0 };
    let has_colors = mesh.vertex_color.iter().any(|&channel| channel >= 0.0);
    let (has_normals, has_uvs) =
        (mesh.normal_indices.len() == mesh.indices.len(), mesh.texcoord_indices.len() == mesh.indices.len());
    for arity in mesh.face_arities.iter().map(|&arity| arity as usize).chain(triangles).filter(|&arity| arity > 0) {
        let (data, welder) = (&mut meshes[arity.min(3) - 1], &mut welders[arity.min(3) - 1]);
        corners.clear();
        for corner in first..first + arity {
            let position = mesh.indices[corner] as usize;
            let normal = has_normals.then(|| mesh.normal_indices[corner] as usize);
            let uv = has_uvs.then(|| mesh.texcoord_indices[corner] as usize);
            let triple = |numbers: &[f32], index: usize| {
                numbers.get(index * 3..index * 3 + 3).map_or(Vec3::ZERO, Vec3::from_slice)
            };
            corners.push(welder.vertex((position, normal, uv), || {
                data.positions.push(triple(&mesh.positions, position));
                data.normals.extend(normal.map(|index| triple(&mesh.normals, index)));
                let pair =
                    uv.map(|index| mesh.texcoords.get(index * 2..index * 2 + 2).map_or(Vec2::ZERO, Vec2::from_slice));
                data.uvs[0].extend(pair.map(|uv| Vec2::new(uv.x, 1.0 - uv.y)));
                if has_colors {
                    let color = triple(&mesh.vertex_color, position) / color_scale;
                    data.colors.push(if color.x < 0.0 { Vec4::ONE } else { linear_from_srgb(color).extend(1.0) });
                }
            }));
        }
        if arity < 3 {
            data.indices.extend(&corners)
        } else {
            triangulate(&corners, &data.positions, &mut data.indices)
        }
        data.sections[0].indices.end = data.indices.len() as u32;
        first += arity;
    }
    meshes
}
