/** The calls of a scene that add to it. */

import type { Batch, Batches } from "./batch.js";
import type { LoadOptions } from "./channel.js";
import * as check from "./checks.js";
import type { Color, Rows, Vec3 } from "./checks.js";
import { Model, originOf, type Source } from "./files.js";
import { Material } from "./materials.js";
import { Mesh } from "./mesh.js";
import { Group, Light, type LightSettings, type Members, SceneObject } from "./objects.js";
import { rotationBetween } from "./vectors.js";

export interface Placement {
  position?: ArrayLike<number>;
  /** A quaternion's X, Y, Z and W. */
  rotation?: ArrayLike<number>;
  scale?: number | ArrayLike<number>;
  /** What its materials' colours are multiplied by. */
  color?: Color;
  classId?: number;
}

export interface AddOptions extends Placement {
  /** For a model, it takes the place of all its own. */
  material?: Material;
}

/** A row for each copy. */
export interface AddManyOptions {
  positions: Rows;
  rotations?: Rows;
  scales?: Rows;
  colors?: Rows | readonly Color[];
  material?: Material;
}

export interface StrokeOptions extends Placement {
  /** One for each point or segment. */
  colors?: Rows | readonly Color[];
}

export abstract class Contents extends EventTarget {
  /** @internal */
  protected abstract readonly batches: Batches;
  /** For meshes that are given none: an open one, and a closed one. */
  readonly #plain = [true, false].map((doubleSided) => new Material({ doubleSided }));

  /** @internal */
  protected abstract adding(thing: Mesh | Model): void;

  add(thing: Mesh | Model, options: AddOptions = {}): SceneObject {
    const object = new SceneObject(this.#create(thing, options.material, 1), 0, 1);
    return this.#finish(object, () => {
      place(object, options, "material");
    });
  }

  addMany(thing: Mesh | Model, { positions, rotations, scales, colors, material, ...rest }: AddManyOptions): Group {
    check.noOthers(rest);
    const flat = check.flat("positions", positions, 3);
    const group = new Group(this.#create(thing, material, flat.length / 3), 0, flat.length / 3);
    return this.#finish(group, () => {
      group.positions = flat;
      if (rotations) group.rotations = rotations;
      if (scales) group.scales = scales;
      if (colors) group.colors = colors;
    });
  }

  /** Reads a glTF, STL, OBJ, PLY, COLLADA or URDF file on the renderer's thread, and adds it. */
  async load(source: Source, { onProgress, signal, ...options }: AddOptions & LoadOptions = {}): Promise<SceneObject> {
    const { channel } = this.batches;
    const id = channel.newAssetId();
    const model = new Model(channel, id, await channel.load(id, "model", originOf(source), { onProgress, signal }));
    return this.add(model, options);
  }

  /** `direction` is the one that it shines in. It casts shadows by default. */
  addSun({ direction = [0, -1, 0], ...settings }: LightSettings & { direction?: Vec3 } = {}): Light {
    return this.#addLight("sun", [0, 0, 0], direction, { intensity: 3, shadows: true, ...settings });
  }

  addPointLight({ position, ...settings }: LightSettings & { position: Vec3 }): Light {
    return this.#addLight("point", position, [0, 0, -1], settings);
  }

  /** It shines in a cone, up to `angle` degrees from its axis. */
  addSpotLight(options: LightSettings & { position: Vec3; direction: Vec3; angle?: number }): Light {
    const { position, direction, angle = 30, ...settings } = options;
    if (check.positive("angle", angle) > 90) throw new RangeError("angle must be at most 90 degrees");
    return this.#addLight({ spot: angle }, position, direction, settings);
  }

  addRectLight(options: LightSettings & { position: Vec3; direction: Vec3; width?: number; height?: number }): Light {
    const { position, direction, width = 1, height = 1, ...settings } = options;
    const rect = [check.positive("width", width), check.positive("height", height)];
    return this.#addLight({ rect }, position, direction, settings);
  }

  /** Dots that are `size` pixels wide. */
  addPoints(points: Rows, { size = 4, ...options }: StrokeOptions & { size?: number } = {}): SceneObject {
    const flat = check.flat("points", points, 3);
    const ends = Float32Array.from({ length: flat.length * 2 }, (_, at) => flat[Math.floor(at / 6) * 3 + (at % 3)]);
    return this.#addStrokes(ends, check.positive("size", size), options);
  }

  /** A line through the points, which is `width` pixels wide. */
  addLines(points: Rows, { width = 2, ...options }: StrokeOptions & { width?: number } = {}): SceneObject {
    const flat = check.flat("points", points, 3);
    const length = Math.max(flat.length - 3, 0) * 2;
    const ends = Float32Array.from({ length }, (_, at) => flat[Math.floor(at / 6) * 3 + (at % 6)]);
    return this.#addStrokes(ends, check.positive("width", width), options);
  }

  #create(thing: Mesh | Model, material: Material | undefined, count: number): Batch {
    const { channel } = this.batches;
    if (!(thing instanceof Model)) {
      check.instance("thing", thing, Mesh, "Mesh or a Model");
      material ??= this.#plain[Number(thing.isClosed)];
    }
    const thingId = thing.idIn(channel);
    const materialId = material ? check.instance("material", material, Material, "Material").idIn(channel) : 0;
    const batch = this.batches.create(count, thing, material);
    batch.edit().add(batch.firstId, count, thingId, materialId);
    this.adding(thing);
    return batch;
  }

  /** If the rest of its set-up is refused, it is taken out again. */
  #finish<T extends Members>(members: T, setUp: () => void): T {
    try {
      setUp();
      return members;
    } catch (error) {
      members.remove();
      throw error;
    }
  }

  #addLight(shape: unknown, position: Vec3, direction: Vec3, settings: LightSettings): Light {
    const light = new Light(this.batches.create(1, undefined, undefined), shape);
    return this.#finish(light, () => {
      light.update({ color: [1, 1, 1], intensity: 10, shadows: false });
      light.update(settings);
      light.position = position;
      light.rotation = rotationBetween([0, 0, -1], check.direction("direction", direction));
    });
  }

  #addStrokes(ends: Float32Array, width: number, options: StrokeOptions): SceneObject {
    const colors = options.colors && new Float32Array(check.colors("colors", options.colors, ends.length / 6));
    const batch = this.batches.create(1, undefined, undefined);
    const [packet, object] = [batch.edit(), new SceneObject(batch, 0, 1)];
    packet.command({ strokes: [object.id, packet.array(ends), packet.array(colors), width] });
    return this.#finish(object, () => {
      place(object, options, "colors");
    });
  }
}

const PLACEMENT = new Set(["position", "rotation", "scale", "color", "classId"]);

/** `other` is the one further option that the caller takes. */
function place(object: SceneObject, options: Placement, other: string): void {
  for (const name in options) if (name !== other && !PLACEMENT.has(name)) check.noOthers({ [name]: true });
  const { position, rotation, scale, color, classId } = options;
  if (position !== undefined) object.position = position;
  if (rotation !== undefined) object.rotation = rotation;
  if (scale !== undefined) object.scale = scale;
  if (color !== undefined) object.color = color;
  if (classId !== undefined) object.classId = classId;
}
