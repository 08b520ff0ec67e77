// Small glTF files.

const CORNERS = new Float32Array([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0]);
const UVS = new Float32Array([0, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0]);
const SLIDE = new Float32Array([0, 1, 0, 0, 0, 1, 0, 0]);
export const BUFFER = Buffer.concat([CORNERS, UVS, SLIDE].map(({ buffer }) => Buffer.from(buffer)));

function unlit(color) {
  return { pbrMetallicRoughness: { baseColorFactor: color }, extensions: { KHR_materials_unlit: {} } };
}

/** A red square of 2 m that faces +Z. Its variant "Green" is so, and its clip "Slide" takes it 1 m right in a second. */
export function square(name = "Square") {
  const accessor = (byteOffset, count, type, more) => ({
    bufferView: 0,
    byteOffset,
    count,
    type,
    componentType: 5126,
    ...more,
  });
  const mappings = [{ material: 1, variants: [0] }];
  const primitive = {
    attributes: { POSITION: 0, TEXCOORD_0: 1 },
    material: 0,
    extensions: { KHR_materials_variants: { mappings } },
  };
  return {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_unlit", "KHR_materials_variants"],
    extensions: { KHR_materials_variants: { variants: [{ name: "Green" }] } },
    buffers: [{ byteLength: BUFFER.length, uri: `data:application/octet-stream;base64,${BUFFER.toString("base64")}` }],
    bufferViews: [{ buffer: 0, byteLength: BUFFER.length }],
    accessors: [
      accessor(0, 6, "VEC3", { min: [-1, -1, 0], max: [1, 1, 0] }),
      accessor(72, 6, "VEC2"),
      accessor(120, 2, "SCALAR", { min: [0], max: [1] }),
      accessor(128, 2, "VEC3"),
    ],
    materials: [unlit([1, 0, 0, 1]), unlit([0, 1, 0, 1])],
    meshes: [{ primitives: [primitive] }],
    nodes: [{ name, mesh: 0 }],
    scenes: [{ nodes: [0] }],
    animations: [
      {
        name: "Slide",
        samplers: [{ input: 2, output: 3 }],
        channels: [{ sampler: 0, target: { node: 0, path: "translation" } }],
      },
    ],
  };
}

/** The same in white, with its buffer and a texture in other files. */
export function squareWithFiles(buffer, image) {
  const file = square();
  file.buffers[0].uri = buffer;
  file.materials[0].pbrMetallicRoughness = { baseColorTexture: { index: 0 } };
  return { ...file, textures: [{ source: 0 }], images: [{ uri: image }] };
}

/** The Rust tests keep their files for the fuzzer: as JSON, a zero byte, and the first buffer. */
export function fromSeed(seed) {
  const [json, buffer] = [JSON.parse(seed.subarray(0, seed.indexOf(0))), seed.subarray(seed.indexOf(0) + 1)];
  json.buffers[0].uri = `data:application/octet-stream;base64,${buffer.toString("base64")}`;
  return json;
}
