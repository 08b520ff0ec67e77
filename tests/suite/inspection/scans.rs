//! LAS, LAZ and PLY scans.

use std::path::{Path, PathBuf};

use proscenium::{
    asset::{DrawSize, PartKind, PointCloud},
    embed::Scene,
    glam::{DVec3, Vec3},
    import::{Import, load_model},
};

use super::hit_at;
use crate::{gltf_file::write, support::*};

const CORNER: DVec3 = DVec3::new(512_345.678, 5_412_345.678, 250.0);

/// 30 × 30 points, 10 cm apart, that rise to the east. The western half has the first colour.
pub fn write_scan(file: PathBuf, minor_version: u8, format: u8, colors: [[u16; 3]; 2]) -> PathBuf {
    let mut header = las::Builder::from((1, minor_version));
    header.point_format = las::point::Format::new(format).unwrap();
    let transform = |offset: f64| las::Transform { scale: 0.001, offset: offset.round() };
    header.transforms = las::Vector { x: transform(CORNER.x), y: transform(CORNER.y), z: transform(0.0) };
    let format = header.point_format;
    let mut writer = las::Writer::from_path(&file, header.into_header().unwrap()).unwrap();
    for index in 0..900u16 {
        let (column, row) = (f64::from(index % 30), f64::from(index / 30));
        let (DVec3 { x, y, z }, [r, g, b]) =
            (CORNER + DVec3::new(column, row, column / 10.0) / 10.0, colors[usize::from(column >= 15.0)]);
        let (color, gps_time) =
            (format.has_color.then(|| las::Color::new(r, g, b)), format.has_gps_time.then_some(0.0));
        writer.write_point(las::Point { x, y, z, color, gps_time, intensity: index, ..Default::default() }).unwrap();
    }
    writer.close().unwrap();
    file
}

fn load(file: impl AsRef<Path>) -> Result<Import, String> {
    load_model(file, &Default::default()).map_err(|error| error.to_string())
}

fn cloud_of(import: &Import) -> &PointCloud {
    let PartKind::Points(cloud) = &import.model.parts()[0].kind else { panic!("it is no cloud") };
    cloud
}

#[test]
fn a_scan_opens_at_its_survey_coordinates_with_its_colours_and_fields() {
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), Rig::new());
    for (name, minor, format, full) in
        [("a.las", 2, 2, 65535), ("b.LAZ", 2, 3, 255), ("c.laz", 4, 7, 65535), ("d.las", 4, 7, 255)]
    {
        let import = load(write_scan(folder.path().join(name), minor, format, [[full, 0, 0], [0, 0, full]])).unwrap();
        assert_eq!((import.contents.points, import.model.up), (900, Vec3::Z));
        assert_eq!(cloud_of(&import).range_of("intensity"), Some([0.0, 899.0]));

        let (mut scene, mut style) = (Scene::new(rig.writer()), cloud_of(&import).style.clone());
        let scan = scene.add_model(&import.model, Default::default());
        (style.eye_dome, style.size) = (0.0, DrawSize::Metres(0.15));
        scene.set_origin(scan, import.origin).and(scene.set_point_style(scan, &style)).unwrap();
        scene.update(rig.writer(), 0.0).unwrap();
        (rig.view.scene, rig.view.origin, rig.view.size) = (scene.id(), CORNER, (400, 400).into());
        assert_eq!(rig.colors([(0.5, 1.0), (2.5, 1.0), (-0.5, 1.0)]), [RED, BLUE, BLACK], "{name}");
        let hit = hit_at(&mut rig, 2.0, 1.0).unwrap();
        assert!(
            hit.instance == Some(320) && hit.precise_position.distance(CORNER + DVec3::new(2.0, 1.0, 0.2)) < 1e-4,
            "{hit:?}"
        );
    }
}

#[test]
fn a_scan_without_colours_is_coloured_by_height() {
    let folder = tempfile::tempdir().unwrap();
    for format in [1, 3] {
        let import = load(write_scan(folder.path().join("a.laz"), 2, format, [[0; 3]; 2])).unwrap();
        let (name, scale) = cloud_of(&import).style.field.clone().unwrap();
        assert!(&*name == "z" && (scale.range[0] - 250.0).abs() + (scale.range[1] - 250.29).abs() < 1e-3);
    }
}

#[test]
fn a_damaged_scan_is_an_error_that_names_the_file() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    assert!(load(write(folder.path(), "a.las", "x,y,z\n")).unwrap_err().contains("LASF"));
    for name in ["a.las", "a.laz"] {
        let whole = std::fs::read(write_scan(folder.path().join(name), 4, 7, [[9; 3]; 2])).unwrap();
        let mut boastful = whole.clone();
        boastful[107..111].fill(0);
        boastful[247..255].copy_from_slice(&(1u64 << 50).to_le_bytes());
        for bytes in [&whole[..4], &whole[..300], &whole[..whole.len() / 2], &boastful] {
            assert!(load(write(folder.path(), name, bytes)).unwrap_err().contains(name));
        }
        for _ in 0..300 {
            let mut bytes = whole.clone();
            bytes[random.usize(4..600.min(whole.len()))] = random.u8(..);
            assert!(load(write(folder.path(), name, bytes)).err().is_none_or(|error| error.contains(name)));
        }
    }
}

#[test]
fn a_compressed_scan_whose_layer_claims_gigabytes_is_refused_before_they_are_taken() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = std::fs::read(write_scan(folder.path().join("a.laz"), 4, 7, [[9; 3]; 2])).unwrap();
    // After the place of the table, the first point of 36 bytes, and the number of points.
    let first_size = u32::from_le_bytes(bytes[96..100].try_into().unwrap()) as usize + 8 + 36 + 4;
    bytes[first_size + 3] = 0xf0;
    let error = load(write(folder.path(), "a.laz", bytes)).unwrap_err();
    assert!(error.contains("counts more than it holds"), "{error}");
}

#[test]
fn a_compressed_scan_whose_items_sizes_overflow_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = std::fs::read(write_scan(folder.path().join("a.laz"), 4, 7, [[9; 3]; 2])).unwrap();
    // The header ends with two items: each a type, a size and a version. In 16 bits their sum stays 36.
    let end = u32::from_le_bytes(bytes[96..100].try_into().unwrap()) as usize;
    (bytes[end - 9], bytes[end - 3]) = (0x80, 0x80);
    let error = load(write(folder.path(), "a.laz", bytes)).unwrap_err();
    assert!(error.contains("not that of its points' format"), "{error}");
}

#[test]
fn a_ply_files_other_numbers_are_its_fields() {
    let folder = tempfile::tempdir().unwrap();
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nproperty float scalar_Heat\n";
    let rows = "end_header\n0 0 0 5\n1 0 0 7\n0 1 0 9\n";
    let cloud = load(write(folder.path(), "a.ply", format!("{header}{rows}"))).unwrap();
    assert_eq!(cloud_of(&cloud).range_of("Heat"), Some([5.0, 9.0]));
    let faces = "element face 1\nproperty list uchar int vertex_indices\n";
    let mesh = load(write(folder.path(), "b.ply", format!("{header}{faces}{rows}3 0 1 2\n"))).unwrap();
    let PartKind::Mesh(part) = &mesh.model.parts()[0].kind else { panic!("it is no mesh") };
    assert_eq!(*part.fields, [("Heat".to_owned(), vec![5.0, 7.0, 9.0])]);
}
