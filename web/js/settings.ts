/** Settings by name. They are those of `docs/effects.md`, in camel case, and the renderer checks them. */

import { choice, color, finite, isList } from "./checks.js";

export type Setting = number | boolean | string | ArrayLike<number>;
export type Numbers = [name: string, numbers: number[]][];

const CHOICES: Partial<Record<string, string[]>> = {
  alphaMode: ["opaque", "mask", "blend", "add", "multiply"],
  background: ["transparent", "environment"],
  lighting: ["direct", "bounced", "traced"],
  toneMapping: ["neutral", "aces", "agx", "none"],
  transparency: ["perPixel", "sorted"],
};

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function numbersOf(name: string, value: unknown): number[] {
  if (typeof value === "string") {
    const choices = CHOICES[name];
    return choices && !value.startsWith("#") ? [choice(name, value, choices)] : color(name, value).slice(0, 3);
  }
  if (typeof value === "boolean") return [Number(value)];
  if (value === null) return [];
  return Array.from(isList(value) ? value : [value], (number) => finite(name, number));
}

const GROUPS = ["fog", "autoExposure", "depthOfField", "edges", "grid"];
const RENAMED: Partial<Record<string, string>> = {
  antialias: "msaa",
  samples: "pathTracing.samples",
  bounces: "pathTracing.bounces",
  denoise: "pathTracing.denoise",
};

/** `true` turns it on with its defaults, and `null` turns it off. */
export type SettingGroup = Readonly<Record<string, Setting>> | boolean | null;

/** The look of every picture. */
export interface ViewSettings {
  antialias?: boolean;
  shadows?: boolean;
  /** The distances from the camera that a sun's shadows cover. By default, the whole scene. */
  shadowRange?: readonly [number, number] | null;
  /** A factor on the light, before tone mapping. */
  exposure?: number;
  toneMapping?: "neutral" | "aces" | "agx" | "none";
  ambient?: ArrayLike<number>;
  /** Its radius in metres. 0 is off. */
  ambientOcclusion?: number;
  bloom?: number;
  refractionLayers?: number;
  supersampling?: number;
  temporalAntialiasing?: boolean;
  transparency?: "perPixel" | "sorted";
  lighting?: "direct" | "bounced" | "traced";
  probeSpacing?: number;
  /** For traced lighting. */
  samples?: number;
  bounces?: number;
  denoise?: boolean;
  fog?: SettingGroup;
  autoExposure?: SettingGroup;
  depthOfField?: SettingGroup;
  edges?: SettingGroup;
  grid?: SettingGroup;
}

export function viewNumbers(settings: object): Numbers {
  const entries = Object.entries(settings).filter(([, value]) => value !== undefined);
  const all = entries.flatMap(([name, value]: [string, unknown]): Numbers => {
    if (!GROUPS.includes(name)) return [[RENAMED[name] ?? name, numbersOf(name, value)]];
    const members = Object.entries(typeof value === "object" ? (value ?? {}) : {});
    return [
      [`${name}.on`, [value ? 1 : 0]],
      ...members.map(([member, own]): Numbers[0] => [`${name}.${member}`, numbersOf(`${name}.${member}`, own)]),
    ];
  });
  return all.map(([name, numbers]) => [snakeCase(name), numbers]);
}
