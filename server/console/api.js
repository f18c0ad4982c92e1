// The public API, as any dashboard would use it. Paths are relative, so the console also works under a proxy's prefix.
import { askTo, el, hint } from "./dom.js";

/** @typedef {Record<string, any>} Query */
/** @typedef {{job: string | null, columns: string[], total: number, rows: Record<string, any>[], summary: any, notes: string[]}} Table */

export class Problem extends Error {
  /** @param {{detail: string, code?: string, line?: number}} body */
  constructor({ detail, code, line }) {
    super(line && !detail.includes(`ine ${line}`) ? `Line ${line}: ${detail}` : detail);
    this.code = code;
  }
}

const UNREACHABLE = { detail: "The service does not answer. Check that it is running, and reload the page." };

let view = new AbortController();

/** Ends the requests of the view that the user is leaving. The server then cancels the runs that only they wanted. */
export function leaveView() {
  view.abort();
  view = new AbortController();
  return view.signal;
}

/** @param {string} path @param {Query} [query] */
export function urlOf(path, query = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, value] of Object.entries(query))
    for (const item of [].concat(value)) if (item !== undefined && item !== "") url.searchParams.append(name, item);
  return url.href;
}

export const hasToken = () => Boolean(sessionStorage.getItem("token"));

/** @returns {Record<string, string>} */
const credentials = () => (hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {});

/** @type {Promise<boolean> | undefined} */
let asking;

/**
 * One dialog serves all the requests that were refused together.
 * @param {string} reason
 */
function askForToken(reason) {
  const input = el("input", { type: "password", "aria-label": "Token", required: true, pattern: "\\s*[!-~]+\\s*" });
  const why = hasToken() ? reason : "This service needs a token. It is kept until this tab closes.";
  asking =
    asking ||
    askTo("Sign in", el("h2", {}, "Token"), hint(why), input).then((given) => {
      asking = undefined;
      if (given) sessionStorage.setItem("token", input.value.trim());
      return given;
    });
  return asking;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Query} [query]
 * @param {object} [body]
 * @returns {Promise<Response>}
 */
async function send(method, path, query, body) {
  const options = { method, headers: credentials(), body: body && JSON.stringify(body), signal: view.signal };
  const response = await fetch(urlOf(path, query), options).catch((error) => {
    throw error.name === "AbortError" ? error : new Problem(UNREACHABLE);
  });
  if (response.ok) return response;
  const refusal = new Problem(await response.json().catch(() => UNREACHABLE));
  if (response.status === 401 && (await askForToken(refusal.message))) return send(method, path, query, body);
  throw refusal;
}

/** @param {string} path @param {Query} [query] */
export const get = async (path, query) => (await send("GET", path, query)).json();

/** @param {string} path @param {Query} [query] @param {object} [body] */
export const post = async (path, query, body) => (await send("POST", path, query, body)).json();

/** @param {string} path */
export const remove = (path) => send("DELETE", path);

/** @param {string} graph @param {string} algorithm @param {Query} [query] @returns {Promise<Table>} */
export const run = (graph, algorithm, query) => post(`v1/graphs/${graph}/run/${algorithm}`, query);

/** @type {Map<string, any>} */
const unchanging = new Map();

/**
 * The same as get(), for what does not change while the daemon runs.
 * @param {string} path
 */
export async function getOnce(path) {
  if (!unchanging.has(path)) unchanging.set(path, await get(path));
  return unchanging.get(path);
}

/**
 * Sends a file. This takes XMLHttpRequest, because fetch reports no progress.
 *
 * @param {string} method
 * @param {string} path
 * @param {Query} query
 * @param {File} file
 * @param {(share: number) => void} progress
 * @returns {Promise<any>}
 */
export function upload(method, path, query, file, progress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, urlOf(path, query));
    request.responseType = "json";
    for (const [name, value] of Object.entries(credentials())) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => progress(event.loaded / event.total);
    request.onerror = () => reject(new Problem(UNREACHABLE));
    request.onload = () =>
      request.status < 300 ? resolve(request.response) : reject(new Problem(request.response || UNREACHABLE));
    request.send(file);
  });
}

/**
 * Saves a reply as a file. A plain link streams it to disk, but cannot carry a token.
 * @param {string} path
 * @param {Query} query
 * @param {string} name
 */
export async function download(path, query, name) {
  const probe = await send("GET", path, query);
  const href = hasToken() ? URL.createObjectURL(await probe.blob()) : urlOf(path, query);
  if (!hasToken() && probe.body) probe.body.cancel();
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * Calls `changed` with the job until it ends. This takes fetch, because EventSource cannot send a token.
 * @param {string} id
 * @param {(job: any) => void} changed
 */
export async function follow(id, changed) {
  const { body } = await send("GET", `v1/jobs/${id}/events`);
  const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader.read(), text = ""; !part.done; part = await reader.read()) {
    const events = (text + part.value).split("\n\n");
    text = events.pop() || "";
    for (const event of events) if (event.startsWith("data: ")) changed(JSON.parse(event.split("\n")[0].slice(6)));
  }
}
