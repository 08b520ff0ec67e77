//! Builds small glTF files.

use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat};
use serde_json::{Value, json};

pub struct File {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl File {
    /// One node with a white, unlit square of side 2 that faces +Z.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "extensionsUsed": ["KHR_materials_unlit"],
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2, "material": 0 }] }],
            "materials": [{ "extensions": { "KHR_materials_unlit": {} } }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.floats("VEC3", &[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]]);
        file.floats("VEC2", &[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        file.accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3]);
        file
    }

    /// The square, with a texture at this URI.
    pub fn textured(uri: &str) -> Self {
        let mut file = Self::square();
        file.json["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
        file.json["textures"] = json!([{ "source": 0 }]);
        file.json["images"] = json!([{ "uri": uri }]);
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }))
    }

    pub fn accessor(&mut self, shape: &str, component_type: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "type": shape, "componentType": component_type, "count": count }),
        )
    }

    pub fn floats<const N: usize>(&mut self, shape: &str, elements: &[[f32; N]]) -> usize {
        self.accessor(shape, 5126, elements.len(), bytemuck::cast_slice(elements))
    }

    /// With a clip "Slide", in which the square goes 3 m to the right in a second.
    pub fn sliding(mut self) -> Self {
        let (input, output) =
            (self.floats("SCALAR", &[[0.0], [1.0]]), self.floats("VEC3", &[[0.0; 3], [3.0, 0.0, 0.0]]));
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
        self.json["animations"] =
            json!([{ "name": "Slide", "channels": [channel], "samplers": [{ "input": input, "output": output }] }]);
        self
    }

    pub fn text(&self, buffer_uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "uri": buffer_uri, "byteLength": self.buffer.len() }]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        let mut text = json.to_string().into_bytes();
        keep_as_seed("PROSCENIUM_SEEDS", &[&text[..], &[0], &self.buffer].concat());
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let length = word(28 + text.len() + self.buffer.len());
        [
            &b"glTF"[..],
            &word(2),
            &length,
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.buffer.len()),
            b"BIN\0",
            &self.buffer,
        ]
        .concat()
    }
}

/// `scripts/fuzz` starts from the small files that the tests make.
fn keep_as_seed(variable: &str, bytes: &[u8]) {
    if let Some(folder) = std::env::var_os(variable).filter(|_| bytes.len() < 8000) {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(Path::new(&folder).join(format!("{:08x}", crc32fast::hash(bytes))), bytes).unwrap();
    }
}

pub fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let (path, extension) = (folder.join(name), name.rsplit('.').next().unwrap());
    keep_as_seed("PROSCENIUM_FILE_SEEDS", &[extension.as_bytes(), b"\n", bytes.as_ref()].concat());
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

pub fn encode(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(rgb: [u8; 3]) -> Vec<u8> {
    encode(image::RgbImage::from_pixel(4, 4, rgb.into()), ImageFormat::Png)
}
