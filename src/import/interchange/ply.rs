//! PLY meshes, line sets and point clouds. Their colours are sRGB.

use std::{collections::BTreeMap, sync::Arc};

use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::ply::ScalarType;

use super::{
    faces::{Welder, triangulate},
    ply_table::{Column, Table},
    reader::{Piece, Reader, linear_from_srgb, material_of},
};
use crate::{
    asset::{ColorSpace, Material, MeshData, PointCloud, PointData, Points, Topology, color::srgb_from_linear},
    import::{Fault, Result, files::Files},
};

pub fn read(reader: &mut Reader<'_>, bytes: &[u8], files: &Files) -> Result<Vec<Piece>> {
    let table = Table::read(reader, bytes)?;
    let vertices = vertices_of(reader, &table)?;
    let with_indices = |topology, indices| {
        let sections = MeshData::new(topology, Vec::new(), indices);
        MeshData { indices: sections.indices, sections: sections.sections, ..vertices.clone() }
    };
    let mut textures = Vec::new();
    for name in table.comments.iter().filter_map(|comment| comment.trim().strip_prefix("TextureFile ")) {
        let texture = reader.texture(files, name.trim(), ColorSpace::Srgb)?;
        textures.push(
            texture.map(|texture| {
                Arc::new(Material { base_color_texture: Some(texture.into()), ..material_of(Vec3::ONE) })
            }),
        );
    }

    let mut pieces = Vec::new();
    let faces = table.column("face", &["vertex_indices", "vertex_index"]).filter(|faces| !faces.values.is_empty());
    if let Some(faces) = faces {
        check_indices(faces, "a face", vertices.positions.len())?;
        for (texture, data) in triangles_of(&table, faces, &vertices) {
            let material = textures.get(texture).cloned().flatten().filter(|_| !data.uvs[0].is_empty());
            pieces.extend(reader.piece("", data, material)?);
        }
    }
    if let Some([from, to]) = columns(&table, "edge", [&["vertex1"], &["vertex2"]]) {
        check_indices(from, "an edge", vertices.positions.len()).and(check_indices(
            to,
            "an edge",
            vertices.positions.len(),
        ))?;
        let ends = from.values.iter().zip(&to.values).flat_map(|(&from, &to)| [from as u32, to as u32]);
        pieces.extend(reader.piece(
            "",
            MeshData { normals: Vec::new(), ..with_indices(Topology::Lines, ends.collect()) },
            None,
        )?);
    }
    if table.column("tristrips", &["vertex_indices"]).is_some() {
        reader.warn("its triangle strips are not supported, and only their vertices are drawn");
    }
    let fields = table.fields(vertices.positions.len());
    if let Some(clouds) = reader.clouds.as_mut().filter(|_| pieces.is_empty()) {
        let encoded = |color: &Vec4| (color.truncate().map(srgb_from_linear) * 255.0).round().as_u8vec3().to_array();
        let data =
            PointData { colors: vertices.colors.iter().map(encoded).collect(), positions: vertices.positions, fields };
        let points = Points::new(&data).map_err(|error| Fault::at("the vertices", error))?;
        clouds.extend((!points.bounds().is_empty()).then(|| PointCloud::new(vec![points])));
        return Ok(pieces);
    }
    // A mesh whose vertices had to split goes without.
    let fields = Arc::<[_]>::from(fields);
    let whole =
        pieces.iter_mut().filter(|piece| !fields.is_empty() && piece.mesh.data().positions == vertices.positions);
    whole.for_each(|piece| piece.fields = fields.clone());
    if pieces.is_empty() {
        let mut cloud = with_indices(Topology::Points, (0..vertices.positions.len() as u32).collect());
        // A scan's colours have their light in them already.
        cloud.normals.truncate(if cloud.colors.is_empty() { usize::MAX } else { 0 });
        pieces.extend(reader.piece("", cloud, None)?);
    }
    Ok(pieces)
}

fn check_indices(column: &Column, what: &str, count: usize) -> Result<()> {
    let stray = column.values.iter().find(|&&index| !(0.0..count as f64).contains(&index));
    stray.map_or(Ok(()), |index| {
        Err(Fault::at(what, format_args!("it uses vertex {index}, and there are only {count}")))
    })
}

/// For each of several properties, the names that it may have. `None` if one is missing.
fn columns<'a, const N: usize>(table: &'a Table, element: &str, names: [&[&str]; N]) -> Option<[&'a Column; N]> {
    let found: Vec<_> = names.iter().map_while(|names| table.column(element, names)).collect();
    let rows = found.first()?.values.len();
    <[_; N]>::try_from(found).ok().filter(|found| found.iter().all(|column| column.values.len() == rows))
}

fn rows<const N: usize>(columns: [&Column; N]) -> impl Iterator<Item = [f64; N]> + Clone {
    (0..columns[0].values.len()).map(move |row| columns.map(|column| column.values[row]))
}

/// Its alpha is ignored: scanners leave it at 0.
fn colors_of(table: &Table, element: &str) -> Vec<Vec4> {
    let names: [&[&str]; 3] =
        [&["red", "r", "diffuse_red"], &["green", "g", "diffuse_green"], &["blue", "b", "diffuse_blue"]];
    let Some(channels) = columns(table, element, names) else { return Vec::new() };
    let greatest = rows(channels).flatten().fold(0.0, f64::max);
    let white = match channels[0].kind {
        ScalarType::Float | ScalarType::Double if greatest <= 1.5 => 1.0,
        _ if greatest > 255.0 => 65535.0,
        _ => 255.0,
    };
    rows(channels).map(|rgb| linear_from_srgb((DVec3::from(rgb) / white).as_vec3()).extend(1.0)).collect()
}

fn uv_of([u, v]: [f64; 2]) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}

fn vertices_of(reader: &mut Reader<'_>, table: &Table) -> Result<MeshData> {
    let axes = columns(table, "vertex", [&["x"], &["y"], &["z"]]);
    let points =
        rows(axes.ok_or_else(|| Fault::at("the header", "it has no vertex with x, y and z"))?).map(DVec3::from);
    let origin = reader.recenter(points.clone());
    let positions = points.map(|point| (point - origin).as_vec3()).collect();
    let mut data = MeshData { positions, ..MeshData::default() };
    let normals = columns(table, "vertex", [&["nx"], &["ny"], &["nz"]]);
    data.normals = normals.into_iter().flat_map(rows).map(|normal| DVec3::from(normal).as_vec3()).collect();
    let uvs = columns(table, "vertex", [&["s", "u", "texture_u", "texture_s"], &["t", "v", "texture_v", "texture_t"]]);
    (data.uvs[0], data.colors) = (uvs.into_iter().flat_map(rows).map(uv_of).collect(), colors_of(table, "vertex"));
    Ok(data)
}

/// By the number of their texture. MeshLab gives faces colours, and their corners UVs, so their vertices may have to split.
fn triangles_of(table: &Table, faces: &Column, vertices: &MeshData) -> BTreeMap<usize, MeshData> {
    let face_colors = if vertices.colors.is_empty() { colors_of(table, "face") } else { Vec::new() };
    let corner_uvs: Vec<_> = table.column("face", &["texcoord"]).into_iter().flat_map(Column::lists).collect();
    let numbers = table.column("face", &["texnumber"]).map_or(&[][..], |column| &column.values);
    let is_split = !(face_colors.is_empty() && corner_uvs.is_empty() && numbers.is_empty());
    let (mut meshes, mut corners) = (BTreeMap::new(), Vec::new());
    for (face, indices) in faces.lists().enumerate() {
        let (data, welder) =
            meshes.entry(numbers.get(face).map_or(0, |&number| number as usize)).or_insert_with(|| {
                let sections = MeshData::new(Topology::Triangles, Vec::new(), Vec::new()).sections;
                (MeshData { sections, ..if is_split { MeshData::default() } else { vertices.clone() } }, Welder::new())
            });
        corners.clear();
        corners.extend(indices.iter().enumerate().map(|(corner, &index)| {
            if !is_split {
                return index as u32;
            }
            let vertex = index as usize;
            let own_uv =
                corner_uvs.get(face).map(|uvs| uv_of(uvs.as_chunks().0.get(corner).copied().unwrap_or_default()));
            let (uv, color) = (
                own_uv.or(vertices.uvs[0].get(vertex).copied()),
                face_colors.get(face).or(vertices.colors.get(vertex)),
            );
            let bits = (uv.map(bytemuck::cast::<_, u64>), color.map(|&color| bytemuck::cast::<_, u128>(color)));
            welder.vertex((vertex, bits), || {
                data.positions.push(vertices.positions[vertex]);
                data.normals.extend(vertices.normals.get(vertex));
                data.uvs[0].extend(uv);
                data.colors.extend(color);
            })
        }));
        triangulate(&corners, &data.positions, &mut data.indices);
        data.sections[0].indices.end = data.indices.len() as u32;
    }
    meshes.into_iter().map(|(number, (data, _))| (number, data)).collect()
}
