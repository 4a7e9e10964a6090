// A link swaps only the page's body, so the document's language has to follow by itself.
function followLanguage() {
  document.documentElement.lang = document.querySelector("page-language")?.lang ?? "en";
}

customElements.define(
  "page-language",
  class extends HTMLElement {
    connectedCallback() {
      followLanguage();
    }

    disconnectedCallback() {
      followLanguage();
    }
  },
);

customElements.define(
  "copy-text",
  class extends HTMLElement {
    connectedCallback() {
      this.onclick = ({ target }) => target.matches("button") && this.copy(target);
    }

    async copy(button) {
      const code = this.querySelector("code");
      getSelection().selectAllChildren(code);
      try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = "Copied";
      } catch {
        // A browser gives no clipboard to a page on plain HTTP.
        button.textContent = "Selected: copy it yourself";
      }
    }
  },
);
