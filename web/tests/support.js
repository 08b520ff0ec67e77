// A server on loopback, Chromium on its software WebGPU, and ways to compare pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const ROOT = join(import.meta.dirname, "../..");
const PROGRAM = join(ROOT, "target/debug/proscenium");
export const SITE = join(ROOT, "target/web/site");
/** Files for the tests, and the pictures that they leave to be looked at. */
export const SCRATCH = join(ROOT, "target/web/tests");
mkdirSync(SCRATCH, { recursive: true });

const WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-angle=swiftshader",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--enable-unsafe-swiftshader",
];
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

/** Serves folders by the start of a path, with no header for cross-origin isolation. `sent` lists the files. */
export async function serve(folders, headers = {}) {
  const sent = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname);
    if (path === "/blank")
      return response.setHeader("Content-Type", "text/html").end("<!doctype html><link rel=icon href=data:,>");
    const [start, folder] = Object.entries(folders).find(([start]) => path.startsWith(start));
    const file = join(folder, path.slice(start.length) || "index.html");
    if (!existsSync(file)) return response.writeHead(404).end();
    const bytes = readFileSync(file);
    sent.push(file);
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "Content-Type": type, "Content-Length": bytes.length, ...headers }).end(bytes);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, sent, close: () => server.close().closeAllConnections() };
}

export function launch(args = WEBGPU) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "the tests need chromium on the PATH, or in CHROMIUM");
  return chromium.launch({ executablePath, args });
}

/** A browser and a server for one file of tests. */
export async function start(folders = {}) {
  const [server, browser] = [await serve({ ...folders, "/files/": SCRATCH, "/": SITE }), await launch()];
  return {
    server,
    browser,
    /** A page that has the package as `ps`. Its test fails on any error or warning in the console that it does not take. */
    async open(test, options = {}, path = "/blank") {
      const page = await browser.newPage({ viewport: { width: 400, height: 300 }, ...options });
      page.setDefaultTimeout(120_000);
      page.complaints = [];
      page.on("pageerror", (error) => page.complaints.push(error.message));
      page.on("console", (message) => {
        const isOurs =
          ["error", "warning"].includes(message.type()) && !message.text().startsWith("Failed to load resource");
        if (isOurs) page.complaints.push(message.text());
      });
      test.after(async () => {
        await page.close();
        assert.deepEqual(page.complaints, []);
      });
      await page.goto(server.url + path);
      await page.evaluate(async () => {
        window.ps = await import("/proscenium.js");
        document.body.style.margin = "0";
        window.outcome = (view) =>
          new Promise((resolve) => {
            view.addEventListener("load", () => resolve("load"));
            view.addEventListener("error", (event) => resolve(event.message));
          });
      });
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** Puts a `<proscenium-view>` in the page as `view`, and returns "load" or its error. */
export function show(page, attributes, [width, height] = [200, 150]) {
  return page.evaluate(
    ([attributes, width, height]) => {
      window.view?.remove();
      const view = (window.view = document.createElement("proscenium-view"));
      view.style = `width: ${width}px; height: ${height}px`;
      for (const [name, value] of Object.entries(attributes)) view.setAttribute(name, value);
      document.body.append(view);
      return window.outcome(view);
    },
    [attributes, width, height],
  );
}

/** What is on the screen. */
export async function screen(page, name, selector = "proscenium-view") {
  return PNG.sync.read(await page.locator(selector).screenshot({ path: join(SCRATCH, `${name}.png`) }));
}

/** Returns the first picture on the screen that is right. */
export async function awaitScreen(page, name, isRight, selector) {
  for (const started = Date.now(); Date.now() - started < 120_000;) {
    const picture = await screen(page, name, selector);
    if (isRight(picture)) return picture;
  }
  assert.fail(`see ${join(SCRATCH, name)}.png`);
}

/** What the native program draws. */
export function native(name, ...args) {
  const file = join(SCRATCH, `${name}-native.png`);
  execFileSync(PROGRAM, ["render", "-o", file, ...args], { cwd: SCRATCH, stdio: "pipe" });
  return PNG.sync.read(readFileSync(file));
}

export function write(name, bytes) {
  mkdirSync(join(SCRATCH, name, ".."), { recursive: true });
  writeFileSync(join(SCRATCH, name), bytes);
  return `/files/${name.split("/").map(encodeURIComponent).join("/")}`;
}

/** The share of pixels in which a channel differs by more than this. */
export function shareDiffering(a, b, tolerance = 16) {
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    count += [0, 1, 2].some((channel) => Math.abs(a.data[at + channel] - b.data[at + channel]) > tolerance);
  }
  return count / (a.width * a.height);
}

export function pixel({ data, width }, x, y) {
  return [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 3)];
}

/** The first and last column and row of the pixels that are right. */
export function boxAround(picture, isRight) {
  const box = [Infinity, Infinity, -1, -1];
  for (let y = 0; y < picture.height; y++) {
    for (let x = 0; x < picture.width; x++) {
      if (isRight(pixel(picture, x, y)))
        box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), y);
    }
  }
  return box;
}

const mostly = (channel) => (rgb) =>
  rgb[channel] > 100 && rgb.every((value, own) => own === channel || value < rgb[channel] / 2);
export const [isRed, isGreen, isBlue] = [0, 1, 2].map(mostly);
