/*! <rafter-chart>: a live Rafter chart. MIT OR Apache-2.0 */
(() => {
  if (customElements.get("rafter-chart")) return;
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const page = new URL("index.html", script.src);
  const systemTheme = matchMedia("(prefers-color-scheme: dark)");

  // Light text means a dark site, however that site switches themes.
  /** @param {Element} element */
  function siteTheme(element) {
    const { color } = getComputedStyle(element);
    const middle = /^rgb/.test(color) ? 127 : /^l(ab|ch)/.test(color) ? 50 : 0.6;
    return Number(color.match(/[\d.]+/)?.[0]) > middle ? "dark" : "light";
  }

  class Chart extends HTMLElement {
    static observedAttributes = ["chart", "scenario", "controls", "theme", "title"];
    #frame = document.createElement("iframe");
    #site = new MutationObserver(() => this.#update());
    #ready = false;
    #sent = { link: "", theme: "" };

    connectedCallback() {
      if (!this.shadowRoot) {
        const { link, theme } = (this.#sent = this.#update());
        Object.assign(this.#frame.style, { display: "block", width: "100%", height: "420px", border: 0 });
        this.style.display ||= "block";
        this.#frame.loading = "lazy";
        // Set once: each later change would add to the host's history.
        this.#frame.src = `${page}#${link}&theme=${theme}`;
        this.attachShadow({ mode: "open" }).append(this.#frame);
      }
      for (const root of [document.documentElement, document.body]) {
        this.#site.observe(root, { attributes: true });
      }
      this.#listen("addEventListener");
    }

    disconnectedCallback() {
      // If the element comes back, its frame loads the first src again.
      this.#ready = false;
      this.#sent = { link: "", theme: "" };
      this.#site.disconnect();
      this.#listen("removeEventListener");
    }

    attributeChangedCallback() {
      this.#update();
    }

    /** @param {MessageEvent} event */
    handleEvent({ source, origin, data }) {
      if (source === this.#frame.contentWindow && origin === page.origin && data?.rafter === "size") {
        this.#frame.style.height = `${Math.ceil(data.height)}px`;
        this.#ready = true;
      }
      this.#update();
    }

    /** @param {"addEventListener" | "removeEventListener"} verb */
    #listen(verb) {
      window[verb]("message", this);
      // A site that fades between themes has its new text colour only at the end.
      window[verb]("transitionend", this);
      systemTheme[verb]("change", this);
    }

    #update() {
      const escaped = (/** @type {string} */ name) => encodeURIComponent(this.getAttribute(name) ?? "");
      const link = [
        this.getAttribute("scenario")?.replace(/^[^#]*#/, "").trim(),
        `embed=${escaped("chart") || "frontier"}&fit=content`,
        escaped("controls") && `controls=${escaped("controls")}`,
      ].filter(Boolean).join("&");
      const theme = this.getAttribute("theme")?.match(/^(light|dark)$/)?.[0] ?? siteTheme(this);
      this.#frame.style.colorScheme = theme;
      this.#frame.title = this.title || "Rafter chart";
      if (this.#ready) {
        if (link !== this.#sent.link) this.#send({ rafter: "show", link: `${link}&theme=${theme}` });
        else if (theme !== this.#sent.theme) this.#send({ rafter: "theme", theme });
        this.#sent = { link, theme };
      }
      return { link, theme };
    }

    /** @param {object} message */
    #send(message) {
      this.#frame.contentWindow?.postMessage(message, page.origin);
    }
  }
  customElements.define("rafter-chart", Chart);
})();
