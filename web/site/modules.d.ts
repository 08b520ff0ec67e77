/** `examples/demo.rs`. */
declare module "proscenium-demo" {
  export default function init(options: { module_or_path: string }): Promise<unknown>;

  export class Demo {
    static start(canvas: HTMLCanvasElement): Promise<Demo>;
    steer(right: number, down: number, notches: number): void;
    frame(seconds: number, width: number, height: number): Promise<void>;
  }
}

declare module "*.wgsl" {
  const source: string;
  export default source;
}
