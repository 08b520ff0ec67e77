/** What meshes, textures, shaders and materials share. They belong to no scene, and go to each that uses them. */

import type { Channel } from "./channel.js";
import type { PacketWriter } from "./packet.js";

/** A renderer holds an asset for as long as the page can still name it, and then for as long as objects have it. */
const unreachable = new FinalizationRegistry<Map<Channel, number>>((ids) => {
  for (const [channel, id] of ids) channel.release(id);
});

export abstract class Asset {
  /** @internal */
  readonly ids = new Map<Channel, number>();

  constructor() {
    unreachable.register(this, this.ids);
  }

  /** @internal The command that makes or updates it. */
  abstract command(id: number, packet: PacketWriter, channel: Channel): object;

  /** @internal Its id in a renderer, which it is sent to first if need be. */
  idIn(channel: Channel): number {
    let id = this.ids.get(channel);
    if (id === undefined) {
      id = channel.newAssetId();
      this.#send(channel, id);
      this.ids.set(channel, id);
    }
    return id;
  }

  /** @internal */
  resend(): void {
    for (const [channel, id] of this.ids) {
      if (channel.failure) this.ids.delete(channel);
      else this.#send(channel, id);
    }
  }

  #send(channel: Channel, id: number): void {
    const packet = channel.edit();
    packet.command(this.command(id, packet, channel));
  }
}
