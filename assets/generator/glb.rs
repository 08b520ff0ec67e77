//! Writes binary glTF.

use bytemuck::Pod;
use proscenium::asset::MeshData;
use serde_json::{Value, json};

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// A file's buffer and accessors so far. Each method that adds an accessor returns its index.
#[derive(Default)]
pub struct Glb {
    buffer: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Glb {
    fn accessor<T: Pod>(&mut self, shape: &str, component_type: u32, elements: &[T]) -> usize {
        let index = self.accessors.len();
        self.views.push(json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(elements) }));
        self.buffer.extend(bytemuck::cast_slice(elements));
        self.accessors.push(
            json!({ "bufferView": index, "type": shape, "componentType": component_type, "count": elements.len() }),
        );
        index
    }

    /// With the bounds that positions and key times must have.
    pub fn floats<T: Pod>(&mut self, shape: &str, elements: &[T]) -> usize {
        let index = self.accessor(shape, FLOAT, elements);
        let (numbers, width) = (bytemuck::cast_slice::<_, f32>(elements), size_of::<T>() / 4);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = |first: usize| numbers[first..].iter().step_by(width).copied().reduce(pick);
            self.accessors[index][key] = (0..width).map(bound).collect();
        }
        index
    }

    /// A shape without a skin.
    pub fn rigid_primitive(&mut self, shape: &MeshData, material: usize) -> Value {
        json!({
            "attributes": { "POSITION": self.floats("VEC3", &shape.positions), "NORMAL": self.floats("VEC3", &shape.normals) },
            "indices": self.accessor("SCALAR", UNSIGNED_INT, &shape.indices),
            "material": material,
        })
    }

    /// Skinned pieces of triangles as one primitive.
    pub fn primitive(&mut self, pieces: &[MeshData], material: usize) -> Value {
        let mut whole = MeshData::default();
        pieces.iter().for_each(|piece| whole.append(piece));
        let (joints, weights): (Vec<_>, Vec<_>) =
            whole.influences[0].iter().map(|one| (one.joints, one.weights)).unzip();
        let mut primitive = self.rigid_primitive(&whole, material);
        primitive["attributes"]["JOINTS_0"] = self.accessor("VEC4", UNSIGNED_SHORT, &joints).into();
        primitive["attributes"]["WEIGHTS_0"] = self.accessor("VEC4", FLOAT, &weights).into();
        primitive
    }

    /// `root` is the rest of the JSON.
    pub fn finish(self, mut root: Value) -> Vec<u8> {
        root["asset"] = json!({ "version": "2.0", "generator": "Proscenium" });
        root["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        root["bufferViews"] = self.views.into();
        root["accessors"] = self.accessors.into();
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let word = |value: usize| (value as u32).to_le_bytes();
        let chunks = [&word(text.len())[..], b"JSON", &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat();
        [&b"glTF"[..], &word(2), &word(12 + chunks.len()), &chunks].concat()
    }
}
