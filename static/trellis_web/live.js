// Keeps a page in touch with the server, and says so when it is not.

const RETRY_MS = 1500;
const PROBE_MS = 10000;
const FAILURES_TOLD = 2;
const GATEWAY_ERRORS = [502, 503, 504];

const followed = new Set();

function tell() {
  const notice = document.getElementById("adrift");
  if (notice) notice.hidden = ![...followed].some(({ failures }) => failures >= FAILURES_TOLD);
}

/** Listens at `path()`, again after each break, until the function that it gives is called. */
export function follow(path, onMessage) {
  const link = { failures: 0 };
  link.connect = () => {
    if (!followed.has(link)) return;
    link.socket = new WebSocket(`${location.protocol.replace("http", "ws")}//${location.host}${path()}`);
    link.socket.onopen = () => {
      link.failures = 0;
      tell();
    };
    link.socket.onmessage = ({ data }) => onMessage(data);
    link.socket.onclose = () => link.drop(1);
  };
  link.drop = (failures) => {
    Object.assign(link.socket, { onopen: null, onmessage: null, onclose: null }).close();
    link.failures += failures;
    tell();
    clearTimeout(link.retry);
    link.retry = setTimeout(link.connect, RETRY_MS);
  };
  followed.add(link);
  link.connect();
  return () => {
    followed.delete(link);
    link.drop(0);
  };
}

// Where the network goes or the server hangs, no socket closes.
setInterval(async () => {
  if (!followed.size || document.hidden) return;
  const asked = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(PROBE_MS) };
  const answer = await fetch(document.querySelector("link[rel=icon]").href, asked).catch(() => null);
  if (!answer) for (const link of followed) link.drop(FAILURES_TOLD);
}, PROBE_MS);

// Other pages ask again and again. They must not stop at a failure, or show a proxy's error page.
const polling = ({ elt }) => elt.getAttribute("hx-trigger")?.match(/^(load|every) /)?.[1];

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (polling(detail.requestConfig) && GATEWAY_ERRORS.includes(detail.xhr.status)) detail.shouldSwap = false;
});

document.addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  const { elt } = requestConfig;
  const isLost = polling(requestConfig) && (!xhr.status || GATEWAY_ERRORS.includes(xhr.status));
  if (!isLost || !elt.isConnected) return;
  if (xhr.status) document.getElementById("offline").hidden = false;
  const again = () => elt.isConnected && htmx.ajax("GET", elt.getAttribute("hx-get"), { source: elt });
  if (polling(requestConfig) === "load") setTimeout(() => again()?.catch?.(() => {}), RETRY_MS);
});
