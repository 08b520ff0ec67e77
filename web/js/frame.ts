/** What `<proscenium-view>` has inside: a canvas, a progress bar and a message. */

const STYLE = `
  :host { display: block; position: relative; height: 400px; overflow: hidden; contain: content; }
  :host([hidden]), [hidden] { display: none; }
  .stage, canvas { position: absolute; inset: 0; width: 100%; height: 100%; }
  canvas { cursor: grab; outline-offset: -2px; }
  canvas:active { cursor: grabbing; }
  progress { position: absolute; left: 0; top: 0; width: 100%; height: 6px; }
  p {
    position: absolute; left: 50%; top: 50%; translate: -50% -50%; box-sizing: border-box; width: max-content;
    max-width: 92%; max-height: 92%; margin: 0; padding: 0.7em 1em; overflow: auto; overflow-wrap: anywhere;
    white-space: pre-wrap; border-radius: 6px; background: #1b1c1f; color: #f2f2f2; font: 14px/1.4 system-ui, sans-serif;
  }
`;

export class Frame {
  readonly stage = document.createElement("div");
  readonly #progress = document.createElement("progress");
  readonly #message = document.createElement("p");
  readonly #messages = new Map<string, string>();
  #description = "3D model";

  constructor(root: ShadowRoot) {
    // A style sheet that is made so needs no exception in a content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    this.stage.className = "stage";
    this.#progress.part.add("progress");
    this.#progress.ariaLabel = "Loading";
    this.#message.part.add("message");
    this.#message.role = "alert";
    this.#progress.hidden = this.#message.hidden = true;
    root.append(this.stage, this.#progress, this.#message);
  }

  /** A canvas can be handed to a renderer only once. */
  newCanvas(): HTMLCanvasElement {
    const canvas = document.createElement("canvas");
    [canvas.role, canvas.ariaLabel] = ["img", this.#description];
    this.stage.replaceChildren(canvas);
    return canvas;
  }

  describe(description: string | null): void {
    this.#description = description ?? "3D model";
    this.stage.firstElementChild?.setAttribute("aria-label", this.#description);
  }

  showProgress(fraction: number | undefined): void {
    this.#progress.hidden = fraction === undefined;
    this.#progress.value = fraction ?? 0;
  }

  /** It stays until the attribute that it is about changes. */
  say(attribute: string, message: string): void {
    this.#messages.set(attribute, message);
    this.#showMessages();
  }

  unsay(attribute: string): void {
    this.#messages.delete(attribute);
    this.#showMessages();
  }

  /** They may quote a file, so they are only ever text. */
  #showMessages(): void {
    this.#message.textContent = [...this.#messages.values()].join("\n");
    this.#message.hidden = this.#messages.size === 0;
  }
}
