// Every page loads this, and only a page with a race loads the player.
customElements.define(
  "chain-player",
  class extends HTMLElement {
    async connectedCallback() {
      const { Player } = await import("./player.js");
      if (this.isConnected) this.player ??= new Player(this);
    }

    disconnectedCallback() {
      this.player?.close();
      this.player = null;
    }
  },
);
