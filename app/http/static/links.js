// Every view has an address: #/PAGE/NAME?PARAMETERS.

import { queryString } from "./api.js";

export function href(page, name, parameters) {
  return `#/${page}${name ? `/${encodeURIComponent(name)}` : ""}${queryString(parameters)}`;
}

export function here() {
  const [, page, name, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s);
  return { page, name: decoded(name), query: Object.fromEntries(new URLSearchParams(query)) };
}

/** This view, with some parameters changed. */
export function varied(changes) {
  const { page, name, query } = here();
  return href(page, name, { ...query, ...changes });
}

/** Keeps the address in step with the view, without drawing the page again. */
export function remember(changes) {
  history.replaceState(null, "", varied(changes));
}

/** The period in force, which links carry along. */
export function period() {
  const { since, until } = here().query;
  return { since, until };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
