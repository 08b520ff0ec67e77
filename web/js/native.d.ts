/** The WebAssembly half: see `src/`. */

declare module "proscenium-native" {
  export default function init(options: { module_or_path: Response }): Promise<unknown>;

  export function onPanic(report: (message: string) => void): void;

  export function setDecoders(decode: (job: Uint32Array, file: Uint8Array) => Uint8Array): void;

  export class Engine {
    static start(canvas: OffscreenCanvas | undefined): Promise<Engine>;
    onDeviceLost(call: () => void): void;
    keep(id: number, loaded: Loaded): void;
    run(packet: Uint8Array): Promise<[import("./messages.js").Report, unknown]>;
    close(): void;
  }

  export class Files {
    static mostBytes(): number;
    insert(path: string, bytes: Uint8Array): void;
    takeWanted(): string[];
    wantsDecoders(): boolean;
    model(path: string): Loaded;
    environment(path: string): Loaded;
    free(): void;
  }

  export class Loaded {
    about(): string;
    free(): void;
  }
}

declare module "proscenium-decoders" {
  export default function init(options: { module_or_path: Response }): Promise<unknown>;

  export function decode(job: Uint32Array, file: Uint8Array): Uint8Array;
}
