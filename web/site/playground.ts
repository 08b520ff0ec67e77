/** A shader that is drawn as it is typed. With a mistake in it, the last good one stays. */

import edges from "../../examples/shaders/edges.wgsl";
import toon from "../../examples/shaders/toon.wgsl";
import { messageOf } from "../js/checks.js";
import { Material, ProsceniumView, Shader } from "../js/proscenium.js";
import { find } from "./dom.js";
import wave from "./wave.wgsl";

const EXAMPLES = { "A wave with a glowing rim": wave, "Toon shading": toon, "Edges, as a post effect": edges };
const TYPING_MILLISECONDS = 300;

export function startPlayground(): void {
  const [view, examples] = [find("#shaded", ProsceniumView), find("#examples", HTMLSelectElement)];
  const [editor, mistake] = [find("#source", HTMLTextAreaElement), find("#mistake", HTMLElement)];
  const material = new Material({ color: "#e08a3c", roughness: 0.4, maxDisplacement: 0.5 });

  async function apply(): Promise<void> {
    const shader = new Shader(editor.value, {}, "playground.wgsl");
    const isEffect = /\bfn\s+effect\b/.test(editor.value);
    try {
      if (isEffect) view.scene.effects = [shader];
      else material.update({ shader });
      await view.scene.flush();
      if (isEffect) material.update({ shader: null });
      else view.scene.effects = [];
      mistake.textContent = "";
    } catch (error) {
      mistake.textContent = messageOf(error);
    }
  }

  let typing: number | undefined;
  editor.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => void apply(), TYPING_MILLISECONDS);
  });
  examples.append(...Object.entries(EXAMPLES).map(([name, source]) => new Option(name, source)));
  examples.addEventListener("change", () => {
    editor.value = examples.value;
    void apply();
  });
  editor.value = examples.value;
  view.addEventListener("load", () => {
    const { scene, object, model } = view;
    if (!object || !model) return;
    object.visible = false;
    scene.add(model, { material }).play();
    scene.addSun({ direction: [-1, -2, -1.5], intensity: 2 });
    void apply();
  });
  view.src = "robot.glb";
}
