//! Compressed files look like the plain ones.

use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use proscenium::{
    asset::{ColorSpace, Texture},
    command::{Image, SceneError},
    import::{ImportOptions, load_gltf_bytes},
};
use serde_json::{Value, json};

use crate::{
    gltf_file::{File, encode},
    import::{load, picture_of},
    layers::with,
    support::*,
};

const CORNERS: [[f32; 3]; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
const COLORS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
const INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// Its colours are accessor 3.
fn colored_square() -> File {
    let mut file = File::square();
    let colors = file.accessor("VEC4", 5121, 4, COLORS.as_flattened());
    file.json["accessors"][colors]["normalized"] = true.into();
    file.primitive()["attributes"] = json!({ "POSITION": 0, "COLOR_0": colors });
    file
}

fn picture(file: &File) -> Image {
    let import = load(file);
    assert_eq!(import.warnings, [""; 0]);
    picture_of(&mut Rig::new(), &import, 0.0)
}

fn refusal(file: &File) -> String {
    load_gltf_bytes("bad.glb", &file.glb(), &ImportOptions::default()).unwrap_err().to_string()
}

// FILE-1, FILE-13
#[test]
fn draco() {
    let mut mesh = draco_core::Mesh::new();
    mesh.set_num_points(4);
    let attributes = [
        (GeometryAttributeType::Position, 3, DataType::Float32, bytemuck::cast_slice(&CORNERS)),
        (GeometryAttributeType::Color, 4, DataType::Uint8, COLORS.as_flattened()),
    ];
    for (kind, width, data_type, bytes) in attributes {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, data_type, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&INDICES);
    let (mut encoder, mut encoded) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut encoded).unwrap();

    let mut file = colored_square();
    file.json["accessors"].as_array_mut().unwrap().iter_mut().for_each(|accessor| accessor["bufferView"] = Value::Null);
    let view = file.view(encoded.data());
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file.primitive()["extensions"] =
        json!({ "KHR_draco_mesh_compression": { "bufferView": view, "attributes": { "POSITION": 0, "COLOR_0": 1 } } });
    assert_eq!(share_differing(&picture(&file).rgba, &picture(&colored_square()).rgba, 1), 0.0);
    file.json["bufferViews"][view]["byteLength"] = 20.into();
    assert!(refusal(&file).contains("meshes[0].primitives[0]: its Draco data is damaged"));
}

// FILE-1, FILE-13
#[test]
fn meshopt() {
    let plain = picture(&colored_square());
    // A mantissa of ±2 with an exponent of -1.
    let exponential = CORNERS.map(|corner| corner.map(|value| 0xff00_0000 | ((value * 2.0) as i32 as u32 & 0xff_ffff)));
    let cases = [
        ("EXT_meshopt_compression", "TRIANGLES", meshopt::encode_index_buffer(&INDICES, 4)),
        ("KHR_meshopt_compression", "INDICES", meshopt::encode_index_sequence(&INDICES, 4)),
    ];
    for (extension, mode, indices) in cases {
        let mut file = colored_square();
        file.json["extensionsRequired"] = json!([extension]);
        file.json["accessors"][2]["componentType"] = 5123.into();
        let streams = [
            (0, "ATTRIBUTES", "EXPONENTIAL", 12, 4, meshopt::encode_vertex_buffer(&exponential)),
            (2, mode, "NONE", 2, 6, indices),
        ];
        for (view, mode, filter, stride, count, bytes) in streams {
            let stored = file.view(&bytes.unwrap());
            let mut compressed = file.json["bufferViews"][stored].clone();
            (compressed["mode"], compressed["filter"]) = (mode.into(), filter.into());
            (compressed["byteStride"], compressed["count"]) = (stride.into(), count.into());
            file.json["bufferViews"][view] =
                json!({ "buffer": 1, "byteLength": stride * count, "extensions": { extension: compressed } });
        }
        assert_eq!(share_differing(&picture(&file).rgba, &plain.rgba, 1), 0.0);
        for (view, key, wrong, cause) in [
            (0, "count", 4_000_000_000u64, "claims"),
            (0, "byteStride", 7, "go together"),
            (2, "byteLength", 3, "damaged"),
        ] {
            let right =
                std::mem::replace(&mut file.json["bufferViews"][view]["extensions"][extension][key], wrong.into());
            assert!(refusal(&file).contains(cause), "{}", refusal(&file));
            file.json["bufferViews"][view]["extensions"][extension][key] = right;
        }
    }
}

pub fn textured_by(extension: &str, image: &[u8]) -> File {
    let mut file = File::textured("");
    file.json["images"][0] = json!({ "bufferView": file.view(image) });
    file.json["textures"][0] = json!({ "extensions": { extension: { "source": 0 } } });
    file.json["extensionsRequired"] = json!([extension]);
    file
}

// FILE-1
#[test]
fn webp() {
    let image = encode(image::RgbImage::from_pixel(4, 4, [200, 100, 50].into()), image::ImageFormat::WebP);
    assert_eq!(color_at(&picture(&textured_by("EXT_texture_webp", &image)), 0.0, 0.0), [200, 100, 50]);
}

/// A square KTX2 file of UASTC blocks that are each of one colour, which is their mode 8.
pub fn uastc(side: u32, levels: u32, rgb: [u8; 3]) -> Vec<u8> {
    let block = (0x17 | u128::from(u32::from_le_bytes([rgb[0], rgb[1], rgb[2], 255])) << 5).to_le_bytes();
    let format_at = 80 + 24 * levels;
    let mut words = vec![0, 1, side, side, 0, 0, 1, levels, 0, format_at, 44, 0, 0, 0, 0, 0, 0];
    let mut blocks = Vec::new();
    for level in 0..levels {
        let bytes = block.repeat((side >> level).div_ceil(4).pow(2) as usize);
        words.extend([format_at + 44 + blocks.len() as u32, 0, bytes.len() as u32, 0, bytes.len() as u32, 0]);
        blocks.extend(bytes);
    }
    // The data format descriptor: UASTC in sRGB, with 4×4 blocks of 16 bytes.
    words.extend([44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x0303, 16, 0, 127 << 16, 0, 0, u32::MAX]);
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), &blocks].concat()
}

// FILE-1
#[test]
fn basis_stays_compressed_where_the_device_can_read_it() {
    let color = [200, 100, 50];
    for (side, levels) in [(64, 7), (64, 1), (10, 4)] {
        let file = textured_by("KHR_texture_basisu", &uastc(side, levels, color));
        assert_near(color_at(&picture(&file), 0.0, 0.0), color, 2);
    }
    let [compressed, unpacked] = [false, true].map(|is_baseline| {
        let mut rig = Rig::with(|options| options.baseline_device = is_baseline);
        let texture = Texture::from_basis(uastc(256, 9, color), ColorSpace::Srgb).unwrap();
        rig.show(&square(2.0), with(unlit(WHITE), |it| it.base_color_texture = Some(texture.into())), at(0.0, 0.0));
        assert_near(rig.middle(), color, 2);
        rig.renderer.stats().scene_bytes
    });
    assert_eq!((unpacked - compressed) / (256 * 256), 3, "one byte a texel for four, with mipmaps");
    let cut = load(&textured_by("KHR_texture_basisu", &uastc(64, 7, color)[..300]));
    assert!(cut.warnings[0].starts_with("images[0]: it cannot be decoded"), "{:?}", cut.warnings);
    for field in [80, 88, 96] {
        let mut ktx2 = uastc(64, 7, color);
        ktx2[field..field + 8].fill(255);
        assert!(Texture::from_basis(ktx2, ColorSpace::Srgb).unwrap_err().to_string().contains("a level lies outside"));
    }
}

#[test]
fn a_texture_past_the_limit_is_reduced_and_reported() {
    let mut rig = Rig::with(|options| options.baseline_device = true);
    let wide = Texture::new(9000, 1, [0, 255, 0, 255].repeat(9000), ColorSpace::Srgb).unwrap();
    rig.show(&square(2.0), with(unlit(WHITE), |it| it.base_color_texture = Some(wide.into())), at(0.0, 0.0));
    assert_eq!(
        (rig.middle(), rig.renderer.take_errors()),
        (GREEN, vec![SceneError::TextureReduced { width: 9000, height: 1, limit: 8192 }])
    );
}
