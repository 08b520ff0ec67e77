// The scene API.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { awaitScreen, isBlue, isGreen, isRed, pixel, start, write } from "./support.js";

const rig = await start();
after(() => rig.close());

/** Runs a function in a page, with a `scene` and a `camera` that sees 10 m across at 5 m, in 100 pixels. */
async function inScene(context, work, options = {}) {
  const page = await rig.open(context);
  await page.evaluate((options) => {
    window.scene = new window.ps.Scene({ toneMapping: "none", ...options });
    window.camera = window.ps.Camera.lookAt({ eye: [0, 0, 5], target: [0, 0, 0], fov: 90, size: [100, 100] });
    window.colorAt = async (...points) => {
      const { color } = await window.scene.render(window.camera);
      return points.map(([x, y]) => [...color.subarray((y * 100 + x) * 4, (y * 100 + x) * 4 + 3)]);
    };
    window.refusal = async (call) => {
      try {
        await call();
      } catch (error) {
        return `${error.name}: ${error.message}`;
      }
    };
  }, options);
  return page.evaluate(`(${work})({ ...window, ONLY_NATIVE: ${JSON.stringify(ONLY_NATIVE)} })`);
}

const [BLACK, RED, GREEN, BLUE] = [
  [0, 0, 0],
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];

/** naga takes `&&` beside `||`, and browsers do not. */
const ONLY_NATIVE = "fn surface(s: ptr<function, Surface>) { let a = s.time > 1.0; s.emissive.b = f32(a && a || a); }";

for (const threading of ["threaded", "inline"]) {
  test(`objects are added, moved, hidden and removed, ${threading}`, async (context) => {
    const work = async ({ ps, scene, colorAt }) => {
      const material = new ps.Material({ unlit: true });
      const box = scene.add(ps.Mesh.box(), { material, color: [1, 0, 0] });
      const group = scene.addMany(ps.Mesh.sphere(), {
        material,
        positions: [-3, 0, 0, 0, 3, 0],
        colors: ["#0f0", "#0000ff"],
      });
      const points = [
        [50, 50],
        [80, 50],
        [20, 50],
        [50, 20],
      ];
      // None is awaited, and each shows only what came before it.
      const pictures = [colorAt(...points)];
      box.position = [3, 0, 0];
      group.at(1).visible = false;
      pictures.push(colorAt(...points));
      box.remove();
      group.positions = new Float32Array([0, 0, 0, -3, 0, 0]);
      group.at(1).visible = true;
      pictures.push(colorAt(...points));
      material.update({ color: [0, 1, 0] });
      pictures.push(colorAt(...points));
      return Promise.all(pictures);
    };
    assert.deepEqual(await inScene(context, work, { threading }), [
      [RED, BLACK, GREEN, BLUE],
      [BLACK, RED, GREEN, BLACK],
      [GREEN, BLACK, BLUE, BLACK],
      [GREEN, BLACK, BLACK, BLACK],
    ]);
  });
}

test("depth, ids, normals, flow, picks and bounds agree, even far from the origin", async (context) => {
  const found = await inScene(context, async ({ ps, scene, camera }) => {
    const far = 1e7;
    camera = camera.with({ eye: [far, 0, 5], target: [far, 0, 0] });
    scene.add(ps.Mesh.box(), { position: [far - 3, 0, 0] });
    const box = scene.add(ps.Mesh.box(2), { position: [far, 0, 0], classId: 7 });
    await scene.render(camera, ["flow"]);
    box.position = [far + 0.25, 0, 0];
    const out = await scene.render(camera, ["depth", "id", "classId", "normal", "flow"]);
    const [at, hit] = [50 * 100 + 50, await scene.pick(camera, [50, 50])];
    return {
      outputs: Object.keys(out),
      numbers: [
        out.depth[at],
        out.depth[0],
        ...out.normal.subarray(at * 3, at * 3 + 3),
        out.flow[at * 2],
        hit.position[0] - far,
      ],
      ids: [out.id[at] === box.id, out.id[0], out.classId[at], hit.object === box],
      bounds: await scene.bounds(),
    };
  });
  assert.deepEqual(found.outputs, ["depth", "id", "classId", "normal", "flow"]);
  [4, 0, 0, 0, 1, 3.125, 0.04].forEach((number, index) =>
    assert(Math.abs(found.numbers[index] - number) < 0.01, `${found.numbers}`),
  );
  assert.deepEqual(found.ids, [true, 0, 7, true]);
  assert.deepEqual(found.bounds, [
    [1e7 - 3.5, -1, -1],
    [1e7 + 1.25, 1, 1],
  ]);
});

test("lights shine and cast shadows, and lines and points are drawn", async (context) => {
  const work = async ({ ps, scene, colorAt }) => {
    scene.add(ps.Mesh.plane(10), { rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2] });
    scene.add(ps.Mesh.capsule(0.4, 0.2), { position: [0, 0, 2] });
    const sun = scene.addSun({ direction: [1, 0, -1], color: [1, 0, 0] });
    const [lit, shaded] = await colorAt([20, 50], [70, 50]);
    sun.update({ intensity: 0 });
    scene.addPointLight({ position: [-3, 3, 1], color: [0, 1, 0], range: 2 });
    scene.addSpotLight({ position: [3, 3, 2], direction: [0, 0, -1], color: [0, 0, 1] });
    scene.addRectLight({ position: [3, -3, 1], direction: [0, 0, -1], color: [1, 0, 0], range: 2 });
    scene.addLines(
      [
        [-4, -3, 0.01],
        [-2, -3, 0.01],
      ],
      { color: "#00f", width: 6 },
    );
    scene.addPoints([0, -3, 0.01], { colors: [0, 1, 0], size: 6 });
    return [lit, shaded, ...(await colorAt([20, 20], [80, 20], [80, 80], [20, 80], [50, 80]))];
  };
  const [lit, shaded, ...others] = await inScene(context, work, { environment: false });
  assert(isRed(lit) && shaded[0] < 10, `${lit} ${shaded}`);
  [isGreen, isBlue, isRed, isBlue, isGreen].forEach((isRight, index) =>
    assert(isRight(others[index]), `${index}: ${others[index]}`),
  );
});

test("meshes, textures and environments come from arrays and files, and are updated in place", async (context) => {
  const header = Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n");
  write("blue.hdr", Buffer.concat([header, Buffer.from([0, 0, 128, 129, 0, 0, 128, 129])]));
  const colors = await inScene(context, async ({ ps, scene, colorAt }) => {
    const pixels = (...rgb) => new ImageData(new Uint8ClampedArray([...rgb, 255]), 1, 1);
    const canvas = new OffscreenCanvas(1, 1);
    canvas.getContext("2d").putImageData(pixels(255, 0, 0), 0, 0);
    const texture = await ps.Texture.load(await canvas.convertToBlob());
    const mesh = new ps.Mesh([-1, -1, 0, 1, -1, 0, 0, 1, 0], [0, 1, 2], { uvs: [0, 0, 1, 0, 0, 1] });
    scene.add(mesh, { material: new ps.Material({ texture, unlit: true }) });
    const before = await colorAt([50, 50], [80, 50]);
    texture.update(pixels(0, 255, 0));
    mesh.update([2, -1, 0, 4, -1, 0, 3, 1, 0]);
    [scene.environment, scene.background] = [await scene.loadEnvironment("/files/blue.hdr"), "environment"];
    return [...before, ...(await colorAt([50, 50], [80, 50]))];
  });
  assert.deepEqual(colors, [RED, BLACK, BLUE, GREEN]);
});

test("shaders take parameters and time, and a mistake in one has its line and keeps the last picture", async (context) => {
  const found = await inScene(context, async ({ ps, scene, colorAt, refusal }) => {
    const surface = (body) => `struct Params { glow: vec3f }\nfn surface(s: ptr<function, Surface>) {\n${body} }`;
    const shader = new ps.Shader(surface("s.emissive = params.glow + vec3(0.0, 0.0, s.time);"), { glow: [1, 0, 0] });
    const material = new ps.Material({ color: [0, 0, 0], unlit: true, shader });
    scene.add(ps.Mesh.box(), { material });
    const colors = await colorAt([50, 50]);
    shader.update({ glwo: 1 });
    if (!(await refusal(() => scene.flush())).includes("glwo")) throw new Error("a misspelt parameter has passed");
    shader.update({ glow: [0, 0, 0], glwo: null });
    scene.advance(1);
    colors.push(...(await colorAt([50, 50])));
    material.update({ shader: new ps.Shader(surface("s.emissive = nothing;"), {}, "broken.wgsl") });
    const mistake = await refusal(() => scene.flush());
    scene.effects = [new ps.Shader("fn effect(pixel: Pixel) -> vec4f { return vec4(pixel.color.rbg, 1.0); }")];
    return { mistake, colors: [...colors, ...(await colorAt([50, 50]))] };
  });
  assert.match(found.mistake, /^Error: broken.wgsl:3:\d+: .*nothing/);
  assert.deepEqual(found.colors, [RED, BLUE, GREEN]);
});

test("a shader that only the browser refuses is reported, and the scene is drawn without it", async (context) => {
  const found = await inScene(context, async ({ ps, scene, colorAt, refusal, ONLY_NATIVE }) => {
    scene.add(ps.Mesh.box(), {
      material: new ps.Material({ color: [1, 0, 0], unlit: true, shader: new ps.Shader(ONLY_NATIVE, {}, "mixed") }),
    });
    scene.add(ps.Mesh.box(), { material: new ps.Material({ color: [0, 1, 0], unlit: true }), position: [3, 0, 0] });
    return [await refusal(() => colorAt([50, 50])), await colorAt([50, 50], [80, 50])];
  });
  assert.match(found[0], /refused.*mixed/s);
  assert.deepEqual(found[1], [RED, GREEN]);
});

test("mistakes name their argument, and change nothing", async (context) => {
  const messages = await inScene(context, async ({ ps, scene, camera, refusal }) => {
    const [box, gone] = [scene.add(ps.Mesh.box()), scene.add(ps.Mesh.box())];
    gone.remove();
    const heard = new Promise((resolve) =>
      scene.addEventListener("error", (event) => (event.preventDefault(), resolve(event.message))),
    );
    const messages = [];
    for (const call of [
      () => (box.position = [1, NaN, 0]),
      () => (box.rotation = [0, 0, 0]),
      () => (gone.scale = 2),
      () => scene.add(ps.Mesh.box(9), { postion: [0, 0, 0] }),
      () => scene.addMany(ps.Mesh.box(9), { positions: [0, 0, 0], colors: [1, 0] }),
      () => new ps.Mesh([0, 0, 0], [0, 0, 3]),
      () => scene.render(camera, ["colour"]),
      () => scene.render(camera.with({ size: [60000, 1] })),
      () => (scene.configure({ exposur: 2 }), scene.flush()),
      () => box.play("Walk"),
    ]) {
      messages.push(await refusal(call));
    }
    scene.configure({ fog: { thick: 1 } });
    messages.push(await heard, JSON.stringify(await scene.bounds()));
    const waiting = refusal(() => scene.flush());
    scene.close();
    return [...messages, await waiting, await refusal(() => scene.add(ps.Mesh.box()))];
  });
  [
    /^RangeError: position must be finite, not NaN/,
    /^TypeError: rotation must be 4 numbers/,
    /has been removed/,
    /no option "postion"/,
    /colors must be 1 rows of 3/,
    /triangles must be a whole number from 0 to 0/,
    /no output "colour"; there is "color"/,
    /60000/,
    /exposur: there is no such setting/,
    /no clip "Walk"/,
    /fog.thick: there is no such setting/,
    /^\[\[-0.5,-0.5,-0.5\],\[0.5,0.5,0.5\]\]$/,
    /the scene is closed/,
    /the scene is closed/,
  ].forEach((expected, index) => assert.match(messages[index], expected));
});

test("a still canvas is drawn again by itself after each loss of its device, and after a refused shader", async (context) => {
  const page = await rig.open(context, { deviceScaleFactor: 2 });
  await page.evaluate(async () => {
    const [{ ps }, request] = [window, GPUAdapter.prototype.requestDevice];
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      return (window.device = await request.call(this, descriptor));
    };
    const canvas = document.body.appendChild(document.createElement("canvas"));
    const scene = (window.scene = new ps.Scene({ canvas, threading: "inline", background: "#0000ff" }));
    window.material = new ps.Material({ color: [1, 0, 0], unlit: true });
    scene.add(ps.Mesh.box(), { material: window.material });
    scene.camera = await scene.framingCamera();
    await scene.flush();
    window.heard = (type) =>
      new Promise((resolve) =>
        scene.addEventListener(type, (event) => (event.preventDefault(), resolve(event.message))),
      );
  });
  const shows = (isItsColor) => (picture) =>
    picture.width === 600 && isItsColor(pixel(picture, 300, 150)) && isBlue(pixel(picture, 5, 5));
  for (const loss of [1, 2]) {
    assert.match(await page.evaluate(() => (window.device.destroy(), window.heard("warning"))), /lost/);
    await awaitScreen(page, `after-loss-${loss}`, shows(isRed), "canvas");
  }
  const refusal = page.evaluate((source) => {
    window.material.update({ color: [0, 1, 0], shader: new window.ps.Shader(source) });
    return window.heard("error");
  }, ONLY_NATIVE);
  assert.match(await refusal, /refused/);
  await awaitScreen(page, "after-refusal", shows(isGreen), "canvas");
});
