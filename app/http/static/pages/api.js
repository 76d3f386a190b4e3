// The API's reference, drawn from its OpenAPI description.

import { get } from "../api.js";
import { h } from "../dom.js";
import { answer, card } from "../panel.js";
import { heading } from "../parts.js";

export function apiPage({ signal }) {
  const about = [
    "Everything on these pages comes from here. For tools: ",
    h("a", { href: "openapi.json" }, "openapi.json"),
  ];
  return [
    heading("API", about),
    answer({ signal, follows: "nothing", load: () => get("openapi.json", {}, signal), draw }),
  ];
}

function draw({ paths, components }) {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
  const sections = Map.groupBy(operations, (operation) => operation.tags[0]);
  const section = ([title, members]) =>
    card(
      title,
      {},
      members.map((member) => entry(member, components.schemas)),
    );
  return h(".stack", [...sections].map(section));
}

function entry({ method, path, description, parameters = [], requestBody, responses }, schemas) {
  const json = (part) => part?.content?.["application/json"]?.schema;
  const row = (name, ...content) => h("", h("dt", name), h("dd", content));
  const parameter = ({ name, description, required, schema }) => {
    const remark = required
      ? "required"
      : schema.default != null && `default ${JSON.stringify(schema.default)}`;
    return row(
      h("code", name),
      h("code", shape(schema, schemas)),
      " ",
      description,
      remark && h("small", remark),
    );
  };
  const parts = [
    ["Body", json(requestBody)],
    ["Answer", json(responses[200])],
  ].filter(([, schema]) => schema);
  return h(
    "details.operation",
    h(
      "summary",
      h("code", h("b", method.toUpperCase()), ` ${path}`),
      h("span", description.replaceAll("`", "")),
    ),
    h(
      "dl",
      parameters.map(parameter),
      parts.map(([name, schema]) => row(name, h("code", shape(schema, schemas)))),
    ),
  );
}

/** A schema as one line, such as `[{hashtag: string, score: number}]`. */
function shape(schema, schemas) {
  const of = (inner) => shape(inner, schemas);
  if (schema.$ref) return of(schemas[schema.$ref.split("/").at(-1)]);
  if (schema.anyOf ?? schema.oneOf) return (schema.anyOf ?? schema.oneOf).map(of).join(" | ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.items) return `[${of(schema.items)}]`;
  if (schema.properties)
    return `{${Object.entries(schema.properties)
      .map(([name, inner]) => `${name}: ${of(inner)}`)
      .join(", ")}}`;
  return schema.format ?? schema.type ?? "any";
}
