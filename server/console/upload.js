// Sending a file, seeing how it was read, and sending it again with corrections.
import { get, upload } from "./api.js";
import { askTo, el, figures, fill, hint, link, notesOf, row, stack } from "./dom.js";
import { fieldsFor, formOf, schemasOfRoute, split, valuesOf } from "./form.js";

const OFTEN_WRONG = ["directed", "header", "weight", "source", "target", "node", "column"];

/** @param {string} label @param {(file: File) => void} take */
function dropZone(label, take) {
  const input = el("input", { type: "file", onchange: () => input.files && input.files[0] && take(input.files[0]) });
  const zone = el(
    "label",
    { class: "drop" },
    input,
    el("strong", {}, label),
    el("small", {}, "CSV, Excel, JSON, GraphML, GEXF, GML, DOT, Pajek, Matrix Market or TU; compressed or not"),
  );
  for (const type of ["dragover", "dragleave", "drop"])
    zone.addEventListener(type, (event) => {
      const { dataTransfer } = /** @type {DragEvent} */ (event);
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop" && dataTransfer && dataTransfer.files[0]) take(dataTransfer.files[0]);
    });
  return zone;
}

/** @param {any} graph as the upload left it */
function outcomeOf(graph) {
  const { name, nodes, edges, directed, weighted } = graph;
  return stack(
    figures({ nodes, edges, directed, weighted, ...graph.read_as }),
    notesOf(graph.notes),
    el("p", {}, link(`#/graphs/${name}`, el("strong", {}, `Open ${name} →`))),
  );
}

/** @param {File} file */
const nameFor = (file) =>
  file.name
    .replace(/(\.\w{1,8}){1,2}$/, "")
    .replace(/[^\w.-]+/g, "-")
    .replace(/^(j_|[._-])+/, "")
    .slice(0, 128) || "graph";

/** @param {string} name */
export async function mayWrite(name) {
  const taken = (await get("v1/graphs")).graphs.some((/** @type {any} */ graph) => graph.name === name);
  return !taken || askTo("Replace", el("p", {}, `There is a graph named ${name} already. Replace it?`));
}

/**
 * Makes a graph from a file or, given `target`, sends it to a table of that graph. A new graph is read at once, since
 * sending it again undoes any mistake; an addition waits for the user to press the button.
 * @param {(graph: any) => void} done @param {{graph: string, table: string}} [target]
 */
export async function uploader(done, target) {
  const schemas = await (target
    ? schemasOfRoute(`/v1/graphs/{name}/${target.table}`, "post")
    : schemasOfRoute("/v1/graphs/{name}", "put"));
  const [often, seldom] = split(schemas, (parameter) => OFTEN_WRONG.includes(parameter));
  const name = el("input", { required: true });
  const action = el("button", { class: "primary" });
  const options = el(
    "div",
    { hidden: true },
    fieldsFor(often),
    el("details", {}, el("summary", {}, "More ways to read it"), fieldsFor(seldom)),
    row(!target && el("label", {}, "Name ", name), action),
  );
  const status = el("div", { role: "status" });
  /** @type {File} */
  let file;
  let written = "";

  const zone = dropZone(
    target ? `Drop a file of ${target.table} here, or choose one` : "Drop a graph file here, or choose one",
    (dropped) => {
      file = dropped;
      form.reset();
      name.value = nameFor(file);
      written = "";
      options.hidden = false;
      action.textContent = target ? `Add ${file.name}` : "Read it again";
      if (!target) form.requestSubmit();
    },
  );

  const form = formOf(
    async () => {
      if (!target && written !== name.value && !(await mayWrite(name.value))) return;
      const bar = el("progress", { value: 0, "aria-label": "Upload" });
      fill(status, bar);
      const path = target ? `v1/graphs/${target.graph}/${target.table}` : `v1/graphs/${encodeURIComponent(name.value)}`;
      const graph = await upload(target ? "POST" : "PUT", path, valuesOf(form, schemas), file, (share) => {
        if (share < 1) bar.value = share;
        else bar.removeAttribute("value");
      }).finally(() => fill(status));
      written = graph.name;
      options.hidden = Boolean(target);
      fill(status, outcomeOf(graph), !target && hint("If that is not how the file should be read, correct it here."));
      done(graph);
    },
    zone,
    status,
    options,
  );
  options.before(/** @type {Element} */ (form.lastElementChild)); // an error belongs above the options that mend it
  return form;
}
