/** The files of one load, from a server or from the user. It runs on the renderer's thread. */

import { messageOf } from "./checks.js";
import type { Origin } from "./messages.js";

/** Malformed escapes stay as they are. */
function unescaped(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (byte) => parseInt(byte, 16))),
  );
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Without the differences that Windows and macOS ignore. */
function folded(path: string): string {
  return path.toLowerCase().normalize();
}

export class Downloads {
  /** Of the file to open. */
  readonly path: string;
  #loaded = 0;
  #total = 0;

  constructor(
    private readonly origin: Origin,
    private readonly mostBytes: number,
    private readonly signal: AbortSignal,
    private readonly onProgress: (loaded: number, total: number) => void,
  ) {
    if ("path" in origin) {
      this.path = origin.path;
    } else {
      const { pathname } = new URL(origin.url);
      this.path = pathname.startsWith("/") ? unescaped(pathname).replace(/\/+/g, "/") : "/model";
    }
  }

  /** The error says which file it is, and what went wrong. */
  async read(path: string): Promise<Uint8Array> {
    try {
      return "url" in this.origin
        ? await this.#download(this.origin.url, path)
        : await this.#open(this.origin.files, path);
    } catch (error) {
      throw new Error(
        `${nameOf(path)} could not be ${"url" in this.origin ? "downloaded" : "read"}: ${messageOf(error)}`,
        {
          cause: error,
        },
      );
    }
  }

  /** Files that are picked together have no folders, so for those a name alone will do. */
  async #open(files: [string, Blob][], path: string): Promise<Uint8Array> {
    const named = (wanted: string): [string, Blob] | undefined => files.find(([own]) => folded(own) === folded(wanted));
    const found = files.find(([own]) => own === path) ?? named(path) ?? named(`/${nameOf(path)}`);
    if (!found) throw new Error("it is not among the files");
    this.#checkSize(found[1].size);
    return new Uint8Array(await found[1].arrayBuffer());
  }

  async #download(first: string, path: string): Promise<Uint8Array> {
    const url = path === this.path ? first : new URL(path.split("/").map(encodeURIComponent).join("/"), first);
    const response = await fetch(url, { signal: this.signal }).catch(() => {
      throw new Error("the server cannot be reached, or does not allow this page to read it (CORS)");
    });
    if (!response.ok) throw new Error(`the server answered ${String(response.status)} ${response.statusText}`.trim());
    // A compressed response gives its length before unpacking, so it is only a least length.
    let expected = Number(response.headers.get("Content-Length"));
    this.#checkSize(expected);
    this.#total += expected;
    const [reader, chunks] = [response.body?.getReader(), [] as Uint8Array<ArrayBuffer>[]];
    let received = 0;
    for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
      chunks.push(next.value);
      received += next.value.length;
      this.#checkSize(received);
      this.#total += Math.max(received - expected, 0);
      this.#loaded += next.value.length;
      expected = Math.max(received, expected);
      this.onProgress(this.#loaded, this.#total);
    }
    return new Uint8Array(await new Blob(chunks).arrayBuffer());
  }

  #checkSize(bytes: number): void {
    if (bytes > this.mostBytes) throw new Error(`it has more than ${String(this.mostBytes)} bytes, which is the limit`);
  }
}
