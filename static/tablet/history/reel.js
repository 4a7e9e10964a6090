// The graph at any commit. A frame holds only what its commit changed, and can be undone.

export class Reel {
  /** `statuses` has a code for each node: 0 absent, 1 closed, 2 locally closed, 3 open. */
  constructor({ nodes, frames, tags }) {
    this.nodes = nodes.map(([name, x, y, covers]) => ({ name, x, y, covers }));
    this.frames = frames;
    this.tags = new Map(Object.entries(tags));
    this.statuses = new Uint8Array(nodes.length);
    this.imports = nodes.map(() => []);
    this.at = -1;
  }

  get frame() {
    return this.frames[this.at];
  }

  /** The place of a tag, or of the one commit whose id starts so. Else undefined. */
  find(name) {
    const start = name.toLowerCase().slice(0, 12);
    const places = this.frames.flatMap(({ id, key }, place) => (id && key.startsWith(start) ? [place] : []));
    return this.tags.get(name) ?? (name === "first" ? 0 : start.length >= 4 && places.length === 1 ? places[0] : undefined);
  }

  seek(place) {
    while (this.at < place) this.exchange(this.frames[++this.at]);
    while (this.at > place) this.exchange(this.frames[this.at--]);
  }

  /** Swaps the frame's values with the graph's, so the same call applies it and takes it back. */
  exchange(frame) {
    for (const table of ["statuses", "imports"]) {
      for (const entry of frame[table]) [this[table][entry[0]], entry[1]] = [entry[1], this[table][entry[0]]];
    }
  }

  count(code) {
    return this.statuses.reduce((sum, status) => sum + (status === code), 0);
  }
}
