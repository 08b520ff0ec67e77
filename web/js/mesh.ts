import { Asset } from "./asset.js";
import { colors, flat, noOthers, numbers, positive, type Rows, type Vec2, type Vec3, whole } from "./checks.js";
import type { PacketWriter } from "./packet.js";

/** One row for each vertex. */
export interface VertexAttributes {
  /** Without them, it is shaded flat. */
  normals?: Rows;
  uvs?: Rows;
  /** Linear RGB or RGBA. */
  colors?: Rows;
}

type Arrays = Partial<Record<"positions" | "normals" | "uvs" | "colors", Float32Array>>;

/** Triangles, counter-clockwise from the front. */
export class Mesh extends Asset {
  /** @internal Whether it is seen only from outside. */
  isClosed = false;
  #arrays: Arrays;
  readonly #triangles: Uint32Array;
  /** Of a built-in shape, which the renderer makes. */
  #shape: ((packet: PacketWriter) => object) | undefined;

  constructor(positions: Rows, triangles: Rows, attributes: VertexAttributes = {}) {
    super();
    const count = flat("positions", positions, 3).length / 3;
    this.#arrays = arraysOf(count, positions, attributes);
    this.#triangles = Uint32Array.from(flat("triangles", triangles, 3), (index) =>
      whole("triangles", index, 0, count - 1),
    );
  }

  static #of(isClosed: boolean, shape: (packet: PacketWriter) => object): Mesh {
    const mesh = new Mesh([], []);
    mesh.isClosed = isClosed;
    mesh.#shape = shape;
    return mesh;
  }

  /** Around the origin, with these three edge lengths, or one for all. */
  static box(size: number | Vec3 = 1): Mesh {
    const box = lengths(size, 3);
    return Mesh.#of(true, () => ({ box }));
  }

  /** A rectangle that faces +Y. */
  static plane(size: number | Vec2 = 1): Mesh {
    const plane = lengths(size, 2);
    return Mesh.#of(false, () => ({ plane }));
  }

  /** With `segments` around the Y axis, and `rings` from pole to pole: by default, half as many. */
  static sphere(radius = 0.5, { segments = 48, rings }: { segments?: number; rings?: number } = {}): Mesh {
    return Mesh.#lathe(halfCircle(radius, rings ?? Math.ceil(segments / 2)), segments);
  }

  /** Around the origin, along Y. */
  static cylinder(radius = 0.5, height = 1, { segments = 48 }: { segments?: number } = {}): Mesh {
    const [edge, half] = [positive("radius", radius), positive("height", height) / 2];
    return Mesh.#lathe(
      [0, edge, edge, edge, edge, 0].map((own, index) => [own, index < 3 ? -half : half]),
      segments,
    );
  }

  /** Such a cylinder with a half sphere added to each end. */
  static capsule(radius = 0.5, height = 1, { segments = 48 }: { segments?: number } = {}): Mesh {
    const [middle, half] = [Math.ceil(segments / 4), positive("height", height) / 2];
    const circle = halfCircle(radius, 2 * middle);
    const raised = (points: Vec2[], by: number): Vec2[] => points.map(([own, y]) => [own, y + by]);
    return Mesh.#lathe(
      [...raised(circle.slice(0, middle + 1), -half), ...raised(circle.slice(middle), half)],
      segments,
    );
  }

  static #lathe(profile: Vec2[], segments: number): Mesh {
    whole("segments", segments, 3, 4096);
    return Mesh.#of(true, (packet) => ({ lathe: [packet.array(new Float32Array(profile.flat())), segments] }));
  }

  /** Replaces vertex attributes, wherever it is used. The number of vertices stays. */
  update(positions: Rows | undefined, attributes: VertexAttributes = {}): void {
    if (this.#shape) throw new TypeError("only a mesh that was made from arrays can be updated");
    this.#arrays = { ...this.#arrays, ...arraysOf((this.#arrays.positions?.length ?? 0) / 3, positions, attributes) };
    this.resend();
  }

  /** @internal */
  command(id: number, packet: PacketWriter): object {
    if (this.#shape) return { mesh: [id, this.#shape(packet)] };
    const { positions, normals, uvs, colors } = this.#arrays;
    const arrays = Object.entries({ positions, normals, uvs, colors, triangles: this.#triangles });
    return { mesh: [id, { arrays: Object.fromEntries(arrays.map(([name, array]) => [name, packet.array(array)])) }] };
  }
}

function arraysOf(count: number, positions: Rows | undefined, attributes: VertexAttributes): Arrays {
  const { normals, uvs, colors: tints, ...rest } = attributes;
  noOthers(rest);
  return {
    ...(positions && { positions: new Float32Array(flat("positions", positions, 3, count)) }),
    ...(normals && { normals: new Float32Array(flat("normals", normals, 3, count)) }),
    ...(uvs && { uvs: new Float32Array(flat("uvs", uvs, 2, count)) }),
    ...(tints && { colors: new Float32Array(colors("colors", tints, count)) }),
  };
}

function lengths(size: unknown, count: number): number[] {
  const sides = typeof size === "number" ? Array<number>(count).fill(size) : numbers("size", size, count);
  return Array.from(sides, (side) => positive("size", side));
}

/** Radii and heights, from the bottom up. */
function halfCircle(radius: number, rings: number): Vec2[] {
  positive("radius", radius);
  return Array.from({ length: whole("rings", rings, 2, 4096) + 1 }, (_, ring) => {
    const angle = (Math.PI * ring) / rings;
    return [ring === rings ? 0 : radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}
