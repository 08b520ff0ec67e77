// The renderer in a browser, against the native one. The Rust tests have recorded what they drew, and both play it again.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";

import { PNG } from "pngjs";

import { ROOT, SCRATCH, shareDiffering, start } from "./support.js";

const CAPTURES = join(ROOT, "target/web/captures");
const rig = await start({
  "/modules/": join(ROOT, "target/web/modules"),
  "/captures/": CAPTURES,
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

/** The share of a frame's pixels that SwiftShader is known to draw otherwise than lavapipe. */
const KNOWN_DIFFERENCES = {
  // A corner of the floor is exactly level with a spot light, and its shadow map gets a stray sliver.
  "release-16": 0.04,
  // Thousands of cubes of a pixel or two, whose corners it places to a sixteenth of a pixel.
  "release-39": 0.06,
  "release-40": 0.03,
  // With MSAA, of eight sheets that are closer than a pixel's slope, it takes one for its neighbour.
  "inspection-order-eight_layers_match_a_sorted_sum-0-9": 0.25,
  // Each decal's edges lie exactly on the centres of pixels.
  "looks-decals-ten_thousand_decals_add_no_draw_and_each_is_where_it_belongs-0-1": 0.15,
  "looks-decals-ten_thousand_decals_add_no_draw_and_each_is_where_it_belongs-0-2": 0.15,
};

/** Two rasterisers place edges, filter textures and round a little differently. */
function compare(name, { rgba, isWireframe }, expected) {
  const drawn = Object.assign(new PNG({ width: expected.width, height: expected.height }), { data: rgba });
  const share = shareDiffering(drawn, expected);
  if (share <= (KNOWN_DIFFERENCES[name] ?? 0.02) || isWireframe) return [];
  for (const [side, picture] of Object.entries({ browser: drawn, native: expected })) {
    writeFileSync(join(SCRATCH, `${name}-${side}.png`), PNG.sync.write(picture));
  }
  return [`${name}: ${(share * 100).toFixed(1)}% differ`];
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
