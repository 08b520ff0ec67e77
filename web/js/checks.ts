/** Checks of arguments. Each error names the argument. */

export type Vec2 = readonly [number, number];
export type Vec3 = readonly [number, number, number];
/** X, Y, Z and W. */
export type Quat = readonly [number, number, number, number];
/** Linear RGB or RGBA from 0 to 1, or sRGB as CSS writes it: `"#ff8800"`. */
export type Color = ArrayLike<number> | `#${string}`;
/** A flat list, such as a typed array, or a list of rows. */
export type Rows = ArrayLike<number> | readonly ArrayLike<number>[];

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

export function finite(name: string, value: unknown): number {
  if (typeof value !== "number") throw new TypeError(`${name} must be a number, not ${describe(value)}`);
  if (!Number.isFinite(value)) throw new RangeError(`${name} must be finite, not ${String(value)}`);
  return value;
}

export function flag(name: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw new TypeError(`${name} must be true or false, not ${describe(value)}`);
  return value;
}

export function positive(name: string, value: unknown): number {
  const number = finite(name, value);
  if (number <= 0) throw new RangeError(`${name} must be above 0, not ${String(number)}`);
  return number;
}

export function whole(name: string, value: unknown, least: number, most: number): number {
  const number = finite(name, value);
  if (!Number.isInteger(number) || number < least || number > most) {
    throw new RangeError(`${name} must be a whole number from ${String(least)} to ${String(most)}`);
  }
  return number;
}

/** Returns the same list. */
export function numbers(name: string, value: unknown, length: number): ArrayLike<number> {
  if (!isList(value) || value.length !== length) throw new TypeError(`${name} must be ${String(length)} numbers`);
  for (let index = 0; index < length; index++) finite(name, value[index]);
  return value as ArrayLike<number>;
}

export function vec3(name: string, value: unknown): Vec3 {
  return Object.freeze(Array.from(numbers(name, value, 3))) as Vec3;
}

export function direction(name: string, value: unknown): Vec3 {
  const [x, y, z] = vec3(name, value);
  const length = Math.hypot(x, y, z);
  if (length === 0) throw new RangeError(`${name} must not be zero`);
  return Object.freeze([x / length, y / length, z / length]);
}

export function size(name: string, value: unknown): Vec2 {
  const [width, height] = Array.from(numbers(name, value, 2), (side) => whole(name, side, 1, 65536));
  return Object.freeze([width, height]);
}

/** A flat list of rows of this width: the same one, if it is flat already. */
export function flat(name: string, value: unknown, width: number, count?: number): ArrayLike<number> {
  if (!isList(value)) throw new TypeError(`${name} must be a list, not ${describe(value)}`);
  const list = isList(value[0]) ? Array.from(value).flatMap((row) => Array.from(numbers(name, row, width))) : value;
  if (count === undefined ? list.length % width !== 0 : list.length !== count * width) {
    const rows = count === undefined ? "rows" : `${String(count)} rows`;
    throw new TypeError(`${name} must be ${rows} of ${String(width)} numbers, and has ${String(list.length)} in all`);
  }
  return numbers(name, list, list.length);
}

function linearFromSrgb(value: number): number {
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}

/** As linear RGBA. */
export function color(name: string, value: unknown): number[] {
  if (typeof value === "string") {
    if (!/^#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})$/i.test(value)) {
      throw new TypeError(`${name} must be like "#ff8800", not ${describe(value)}`);
    }
    const digits = value.length < 6 ? value.replace(/\w/g, "$&$&") : value;
    const [red, green, blue, alpha = 1] = (digits.match(/\w\w/g) ?? []).map((pair) => parseInt(pair, 16) / 255);
    return [...[red, green, blue].map(linearFromSrgb), alpha];
  }
  const hasAlpha = isList(value) && value.length === 4;
  const rgba = Array.from(numbers(name, value, hasAlpha ? 4 : 3));
  if (!hasAlpha) rgba.push(1);
  if (rgba.some((channel) => channel < 0)) throw new RangeError(`${name} must not be negative`);
  return rgba;
}

/** One for each of `count` things, as flat linear RGBA. */
export function colors(name: string, value: unknown, count: number): ArrayLike<number> {
  if (isList(value) && typeof value[0] !== "number") {
    return flat(
      name,
      Array.from(value).flatMap((one) => color(name, one)),
      4,
      count,
    );
  }
  if (isList(value) && value.length === count * 4) return flat(name, value, 4, count);
  const rgb = flat(name, value, 3, count);
  return Float64Array.from({ length: count * 4 }, (_, at) => (at % 4 === 3 ? 1 : rgb[at - (at >> 2)]));
}

/** The index of a name, or that index itself. */
export function choice(name: string, value: unknown, names: readonly string[]): number {
  const index = typeof value === "number" ? value : names.indexOf(value as string);
  if (index in names) return index;
  const known = names.length > 0 ? names.map(describe).join(", ") : "none";
  throw new RangeError(`there is no ${name} ${describe(value)}; there is ${known}`);
}

export function instance<T>(
  name: string,
  value: unknown,
  kind: abstract new (...args: never[]) => T,
  label: string,
): T {
  if (value instanceof kind) return value;
  throw new TypeError(`${name} must be a ${label}, not ${describe(value)}`);
}

/** A misspelt option must not pass unseen. */
export function noOthers(rest: object): void {
  for (const name in rest) throw new TypeError(`there is no option ${describe(name)}`);
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  return typeof value === "number" || value === null || value === undefined ? String(value) : `a ${typeof value}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
