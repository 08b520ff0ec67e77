/**
 * A 3D viewer element and a scene API, on WebGPU. Importing it defines `<proscenium-view>`.
 *
 * Space is right-handed, with +Y up, in metres. Colours are linear. Quaternions are X, Y, Z and W.
 */

import { ProsceniumView } from "./element.js";

export { Camera, type CameraSettings } from "./camera.js";
export type { LoadOptions } from "./channel.js";
export type { Color, Quat, Rows, Vec2, Vec3 } from "./checks.js";
export type { AddManyOptions, AddOptions, Placement, StrokeOptions } from "./contents.js";
export { ProsceniumView, type ProsceniumViewEventMap } from "./element.js";
export type { Clip, Environment, Model, Source } from "./files.js";
export {
  Material,
  type MaterialSettings,
  type Pixels,
  Shader,
  type ShaderParams,
  Texture,
  type TextureOptions,
} from "./materials.js";
export { Mesh, type VertexAttributes } from "./mesh.js";
export type { Group, Light, LightSettings, PlayOptions, SceneObject } from "./objects.js";
export { type Background, type Hit, type Outputs, Scene, type SceneOptions } from "./scene.js";
export type { ViewSettings } from "./settings.js";

if ("customElements" in globalThis && !customElements.get("proscenium-view")) {
  customElements.define("proscenium-view", ProsceniumView);
}
