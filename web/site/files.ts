/** The viewer for files that are dropped or picked. */

import { ProsceniumView } from "../js/proscenium.js";
import { find } from "./dom.js";

const view = find("#model", ProsceniumView);

export function startFiles(): void {
  const [clips, variants] = [find("#clips", HTMLSelectElement), find("#variants", HTMLSelectElement)];
  const [plays, picker] = [find("#plays", HTMLInputElement), find("#picker", HTMLInputElement)];
  const followPlays = (): void => {
    view.autoplay = plays.checked && clips.length > 0;
  };
  view.addEventListener("load", () => {
    const { clips: ownClips = [], variants: ownVariants = [], warnings = [] } = view.model ?? {};
    clips.replaceChildren(
      ...ownClips.map(({ name }, index) => new Option(name || `Clip ${String(index)}`, name || String(index))),
    );
    variants.replaceChildren(new Option("Default", ""), ...ownVariants.map((name) => new Option(name, name)));
    [clips.disabled, variants.disabled] = [ownClips.length === 0, ownVariants.length === 0];
    find("#warnings", HTMLElement).textContent = warnings.join("\n");
    followPlays();
  });
  view.addEventListener("pick", ({ detail: hit }) => {
    const place = hit?.position.map((metres) => metres.toPrecision(3)).join(", ") ?? "";
    find("#picked", HTMLElement).textContent = hit ? `${hit.name || "The model"}, at ${place}` : "Nothing is there.";
  });
  clips.addEventListener("change", () => (view.clip = clips.value));
  variants.addEventListener("change", () => (view.variant = variants.value));
  plays.addEventListener("change", followPlays);
  picker.addEventListener("change", () => {
    open([...(picker.files ?? [])]);
  });
  view.src = "robot.glb";
}

export function acceptDrops(show: () => void): void {
  addEventListener("dragover", (event) => {
    event.preventDefault();
  });
  addEventListener("drop", (event) => {
    const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
    if (items.length === 0) return;
    event.preventDefault();
    show();
    void Promise.all(items.map(filesOf)).then((files) => {
      open(files.flat());
    });
  });
}

function open(files: File[]): void {
  const isLight = (file: File): boolean => /\.hdr$/i.test(file.name);
  const [light, others] = [files.find(isLight), files.filter((file) => !isLight(file))];
  if (light) view.environment = URL.createObjectURL(light);
  if (others.length === 0) return;
  view.open(others);
  view.clip = view.variant = null;
}

async function filesOf(item: DataTransferItem): Promise<File[]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  return entry?.isDirectory ? filesUnder(entry) : file ? [file] : [];
}

/** Each has its path as its name. */
async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => {
      (entry as FileSystemFileEntry).file(resolve, reject);
    });
    return [new File([file], entry.fullPath.slice(1))];
  }
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), [] as File[]];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => {
      reader.readEntries(resolve, reject);
    });
    if (entries.length === 0) return files;
    files.push(...(await Promise.all(entries.map(filesUnder))).flat());
  }
}
