// Forms made from JSON Schemas: those of the catalog, and those that openapi.json gives for routes.
import { getOnce } from "./api.js";
import { el, fill, problem, prose } from "./dom.js";

/** @typedef {Record<string, any>} Schemas the schema of each parameter, by name */

/** @param {string} path @param {string} method @returns {Promise<Schemas>} */
export async function schemasOfRoute(path, method) {
  const operation = (await getOnce("openapi.json")).paths[path][method];
  const body =
    operation.requestBody && operation.requestBody.content && operation.requestBody.content["application/json"];
  if (body) return body.schema.properties;
  const inQuery = operation.parameters.filter((/** @type {any} */ p) => p.in === "query");
  return Object.fromEntries(inQuery.map((/** @type {any} */ p) => [p.name, p.schema]));
}

/**
 * What will not parse stays text, and the server says what is wrong with it.
 * @param {string} text
 * @param {any} schema
 * @returns {any}
 */
function valueOf(text, schema) {
  if (schema.type === "boolean") return text === "true";
  if (schema.type === "integer" || schema.type === "number") return isFinite(Number(text)) ? Number(text) : text;
  if (schema.type !== "array" && schema.type !== "object") return text;
  if (schema.type === "object" || /^\s*[[{]/.test(text)) {
    try {
      return JSON.parse(text);
    } catch (error) {
      return text;
    }
  }
  return text.split(schema["x-kind"] === "pairs" ? ";" : ",").map((item) => valueOf(item.trim(), schema.items));
}

/**
 * The text that valueOf() reads as this value.
 * @param {any} value
 */
const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {any} schema */
const usualOf = (schema) => textOf([schema.default, schema["x-usual"], ""].find((value) => value !== undefined));

/** @param {string} name @param {any} schema @param {string[]} suggestions */
function controlFor(name, schema, suggestions) {
  const usual = usualOf(schema);
  /** @type {string[] | undefined} */
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  if (choices) {
    const others = choices.filter((choice) => choice !== usual).map((choice) => el("option", {}, choice));
    return [el("select", { name }, el("option", { value: "" }, usual || "–"), ...others)];
  }
  const placeholder =
    usual.replace(/[["\]]/g, "") ||
    (schema["x-kind"] === "pairs" ? "a, b; a, c" : schema.type === "array" ? "one, another" : "");
  const list = suggestions.length > 0 && `suggestions-${name}`;
  return [
    el("input", { name, placeholder, list, autocomplete: "off", spellcheck: "false" }),
    list && el("datalist", { id: list }, ...suggestions.map((value) => el("option", { value }))),
  ];
}

/**
 * A field for each schema. `suggestions` are by a schema's x-kind, such as "node column".
 * @param {Schemas} schemas @param {Record<string, string[]>} [suggestions] @param {string[]} [required]
 */
export function fieldsFor(schemas, suggestions = {}, required = []) {
  const fields = Object.entries(schemas).map(([name, schema]) => {
    const kind = schema["x-kind"] || (schema.items || {})["x-kind"];
    const control = controlFor(name, schema, suggestions[kind] || (schema.items || {}).enum || []);
    return el(
      "label",
      {},
      required.includes(name) ? `${name} (required)` : name,
      ...control,
      el("small", {}, ...prose(schema.description)),
    );
  });
  return el("div", { class: "fields" }, ...fields);
}

/**
 * The values that the user gave; defaults are left to the server.
 * @param {HTMLFormElement} form
 * @param {Schemas} schemas
 */
export function valuesOf(form, schemas) {
  const given = [...new FormData(form)].filter(([name, text]) => name in schemas && String(text).trim() !== "");
  return Object.fromEntries(given.map(([name, text]) => [name, valueOf(String(text), schemas[name])]));
}

/**
 * Enters the values that differ from the defaults.
 * @param {HTMLFormElement} form
 * @param {Schemas} schemas
 * @param {Record<string, any>} values
 */
export function enter(form, schemas, values) {
  for (const [name, value] of Object.entries(values)) {
    const control = /** @type {HTMLInputElement | null} */ (form.querySelector(`[name=${name}]`));
    if (control && textOf(value) !== usualOf(schemas[name])) control.value = textOf(value);
  }
}

/**
 * The schemas that pass the test, and the rest.
 * @param {Schemas} schemas
 * @param {(name: string, schema: any) => boolean} test
 */
export function split(schemas, test) {
  return [true, false].map((side) =>
    Object.fromEntries(Object.entries(schemas).filter(([n, s]) => test(n, s) === side)),
  );
}

/**
 * A form that calls `submit` and shows what it throws.
 * @param {(form: HTMLFormElement) => Promise<void>} submit
 * @param {import("./dom.js").Child[]} children
 */
export function formOf(submit, ...children) {
  const outcome = el("div");
  const form = el("form", {}, ...children, outcome);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    fill(outcome);
    await submit(form).catch((error) => fill(outcome, problem(error)));
    form.ariaBusy = "false";
  });
  return form;
}
