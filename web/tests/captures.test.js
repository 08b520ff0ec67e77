// The renderer in a browser, against the native one. The Rust tests have recorded what they drew, and both play it again.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";

import { PNG } from "pngjs";

import { ROOT, SCRATCH, shareDiffering, start } from "./support.js";

const [CAPTURES, RELEASE] = [join(ROOT, "target/web/captures"), join(ROOT, "tests/fixtures/release-1")];
const rig = await start({
  "/modules/": join(ROOT, "target/web/modules"),
  "/captures/": CAPTURES,
  "/release/": RELEASE,
});
after(() => rig.close());

/** The frames' RGBA. */
async function replay(context, url, cullsOnGpu) {
  const page = await rig.open(context);
  const [frames, skipped] = await page.evaluate(
    async ([url, cullsOnGpu]) => {
      const module = await import("/modules/replay.js");
      await module.default({ module_or_path: "/modules/replay_bg.wasm" });
      const [capture, frames, skipped] = [await (await fetch(url)).bytes(), [], []];
      const take = (rgba, skippedNow) => frames.push(rgba) && skipped.push(skippedNow);
      await new Promise((resolve, reject) => module.replay(capture, cullsOnGpu, take, reject).then(resolve, reject));
      return [frames.map((rgba) => rgba.toBase64()), skipped];
    },
    [url, cullsOnGpu],
  );
  // WebGPU cannot draw a wireframe, and says so for that frame.
  assert.deepEqual(
    skipped.flat().filter((what) => !what.includes("wireframe")),
    [],
  );
  return frames.map((rgba, index) => ({ rgba: Buffer.from(rgba, "base64"), isWireframe: skipped[index].length > 0 }));
}

/** Two rasterisers place edges, filter textures and round a little differently. */
function compare(name, { rgba, isWireframe }, expected) {
  const drawn = Object.assign(new PNG({ width: expected.width, height: expected.height }), { data: rgba });
  const share = shareDiffering(drawn, expected);
  if (share <= 0.02 || isWireframe) return [];
  for (const [side, picture] of Object.entries({ browser: drawn, native: expected })) {
    writeFileSync(join(SCRATCH, `${name}-${side}.png`), PNG.sync.write(picture));
  }
  return [`${name}: ${(share * 100).toFixed(1)}% differ`];
}

for (const cullsOnGpu of [false, true]) {
  test(`the first release's pictures, culled on the ${cullsOnGpu ? "GPU" : "CPU"}`, async (context) => {
    const strip = PNG.sync.read(readFileSync(join(RELEASE, "scenes.png")));
    const frames = await replay(context, "/release/scenes.capture", cullsOnGpu);
    assert(frames.length > 60);
    const drawn = Buffer.concat(frames.map(({ rgba }) => rgba));
    assert.equal(drawn.length, strip.data.length);
    const wrong = frames.flatMap((frame, index) => {
      const { rgba } = frame;
      const expected = new PNG({ width: strip.width, height: rgba.length / 4 / strip.width });
      strip.data.copy(expected.data, 0, index * rgba.length);
      return compare(`release-${index}`, frame, expected);
    });
    assert.deepEqual(wrong, []);
  });
}

const captures = readdirSync(CAPTURES).filter((file) => file.endsWith(".capture"));
assert(captures.length > 0, "scripts/test-web records the captures");
for (const [index, name] of captures.map((file) => basename(file, ".capture")).entries()) {
  test(name, async (context) => {
    const frames = await replay(context, `/captures/${name}.capture`, index % 2 === 1);
    const native = (frame) => join(CAPTURES, `${name}.${frame + 1}.png`);
    assert(!existsSync(native(frames.length)));
    const wrong = frames.flatMap((own, frame) =>
      compare(`${name}-${frame}`, own, PNG.sync.read(readFileSync(native(frame)))),
    );
    assert.deepEqual(wrong, []);
  });
}
