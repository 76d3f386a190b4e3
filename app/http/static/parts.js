// The small pieces that pages are made of.

import { h } from "./dom.js";
import { date, short } from "./format.js";
import { href, period, varied } from "./links.js";

const HASHTAG = /([#＃][\p{L}\p{M}\p{N}_\u200c\u200d]+)/u;

export const note = (...content) => h("p.note", content);
export const badge = (text, title) => h("span.badge", { title }, text);
export const inferredBadge = () =>
  badge("inferred", "Guessed from its use in the stream: the knowledge base lacks it");
export const heading = (title, about) => h("hgroup", h("h1", h("bdi", title)), about && h("p", about));

export const tagLink = (tag, text = `#${tag}`) =>
  h("a", { href: href("hashtag", tag, period()) }, h("bdi", text));
export const conceptLink = (name) => h("a", { href: href("concept", name, period()) }, name);
export const wordLink = (word) => h("a", { href: href("search", null, { q: word, ...period() }) }, word);

export function chips(items, empty = "None") {
  return items.length
    ? h(
        "ul.chips",
        items.map((item) => h("li", item)),
      )
    : note(empty);
}

export const tagChips = (tags, empty) =>
  chips(
    tags.map((tag) => tagLink(tag)),
    empty,
  );

export function countedTags(rows, empty) {
  const links = rows.map((row) => tagLink(row.hashtag));
  links.forEach((link, at) => link.append(h("small", short(rows[at].posts))));
  return chips(links, empty);
}

/** `share` is between 0 and 1. */
export function meter(share, label) {
  return h("span.meter", h("span", { "--share": Math.max(0, Math.min(1, share || 0)) }), label);
}

/** Rows of a name and a bar, the longest of which is full. */
export function ranking(rows, { name, value, label, empty }) {
  const most = Math.max(...rows.map(value));
  const items = rows.map((row) => h("li", h("span", name(row)), meter(value(row) / most, label(row))));
  return rows.length ? h("ol.ranking", items) : note(empty);
}

/** A column is `{ title, cell, number, about }`. On a phone each row becomes a block. */
export function table(columns, rows, empty) {
  if (!rows.length) return note(empty);
  const kind = (column) => (column.number ? ".number" : "");
  const head = columns.map((c) => h(`th${kind(c)}`, { scope: "col", title: c.about }, c.title));
  const cells = (row) => columns.map((c) => h(`td${kind(c)}`, { "data-title": c.title }, c.cell(row)));
  return h(
    "table",
    h("thead", h("tr", head)),
    h(
      "tbody",
      rows.map((row) => h("tr", cells(row))),
    ),
  );
}

/** Each figure is `[name, value, remark]`. */
export function figures(list) {
  const figure = ([name, value, remark]) =>
    h("", h("dt", name), h("dd", value, remark && h("small", remark)));
  return h("dl.figures", list.filter(Boolean).map(figure));
}

export function postList(posts, empty = "No posts.") {
  const item = (post) => {
    const time = h("time", { datetime: post.created_at }, date(post.created_at, "hour"));
    return h(
      "li",
      h("p", { dir: "auto" }, linked(post)),
      h("footer", post.author && h("bdi", post.author), time),
    );
  };
  return posts.length ? h("ul.posts", posts.map(item)) : note(empty);
}

function linked({ text, hashtags }) {
  return text.split(HASHTAG).map((piece, at) => {
    const tag = piece.slice(1).normalize("NFKC").toLowerCase();
    return at % 2 && hashtags.includes(tag) ? tagLink(tag, piece) : piece;
  });
}

/** A form whose fields are parameters of the page's address. A field is `[name, label, attributes]`. */
export function form(fields, values, action) {
  const input = ([name, label, attributes]) => {
    const size = Math.max(attributes.size, Math.min(values[name]?.length - 3 || 0, 30));
    const field = h("input", { name, value: values[name], autocapitalize: "none", ...attributes, size });
    return h("label", { "--size": size }, label, field);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const entered = [...new FormData(event.target)].map(([name, value]) => [name, value.trim()]);
    location.hash = varied(Object.fromEntries(entered));
  };
  return h("form.fields", { onsubmit }, fields.map(input), h("button", action));
}

export function periodForm() {
  const title = "A year, a month, a day, or a length such as 7d";
  const fields = [
    ["since", "From", { placeholder: "the start", size: 10, title }],
    ["until", "To", { placeholder: "now", size: 10, title }],
  ];
  const element = form(fields, period(), "Apply");
  if (period().since || period().until)
    element.append(h("a", { href: varied({ since: "", until: "" }) }, "All time"));
  return element;
}

/** Links between the values of one parameter, given as `{ value: label }`. */
export function choice(parameter, options, current = "") {
  const option = ([value, label]) =>
    h("a", { href: varied({ [parameter]: value }), "aria-current": value === current && "true" }, label);
  return h(".choice", Object.entries(options).map(option));
}
