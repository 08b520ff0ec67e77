/** All that crosses between the page's thread and the renderer's. */

/** A URL, or files by their paths. Of those, `path` is the one to open. */
export type Origin = { url: string } | { path: string; files: [string, Blob][] };

export type ToRenderer =
  | { kind: "start"; canvas: OffscreenCanvas | undefined }
  | { kind: "packet"; bytes: Uint8Array<ArrayBuffer> }
  | { kind: "load"; id: number; what: "model" | "environment"; origin: Origin }
  | { kind: "fetchDecoders" }
  | { kind: "cancel"; id: number }
  | { kind: "close" };

export interface Report {
  /** The caller's mistakes, and requests that failed. */
  errors: string[];
  warnings: string[];
  isIncomplete: boolean;
  hasNewDevice: boolean;
}

export type ToPage =
  | { kind: "returned"; buffer: ArrayBuffer; report: Report; answer: unknown }
  | { kind: "progress"; id: number; loaded: number; total: number }
  | { kind: "loaded"; id: number; about: unknown }
  | { kind: "refused"; id: number; message: string }
  | { kind: "redraw" }
  | { kind: "failed"; message: string };

export type Post<Message> = (message: Message, transfer?: Transferable[]) => void;
