// Calls to the server. Paths are relative, so that the dashboard also works under a proxy's prefix.

const TOKEN = "tagtide-token";

export class Problem extends Error {
  constructor({ error, message, similar = [] }) {
    super(message);
    this.kind = error;
    this.similar = similar;
  }
}

export const get = (path, parameters, signal) => call("GET", path + queryString(parameters), { signal });
export const post = (path, body, signal) => call("POST", path, { body, signal });
export const change = (method, path, parameters) => call(method, path + queryString(parameters), {});

export const tagPath = (tag, rest = "") => `v1/hashtags/${encodeURIComponent(tag)}${rest}`;

/** Empty values are left out, and an array repeats its name. */
export function queryString(parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((v) => [name, v]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value)).toString();
  return query && `?${query}`;
}

export const storedToken = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

/** The token lasts as long as the tab, unless it is to be remembered. */
export function keepToken(token, remember) {
  forgetToken();
  (remember ? localStorage : sessionStorage).setItem(TOKEN, token);
}

export function forgetToken() {
  sessionStorage.removeItem(TOKEN);
  localStorage.removeItem(TOKEN);
}

async function call(method, url, { body, signal }) {
  const token = storedToken();
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(body && { "Content-Type": "application/json" }),
  };
  let response, answer;
  try {
    response = await fetch(url, { method, headers, signal, body: body && JSON.stringify(body) });
    answer = await response.json();
  } catch (error) {
    if (signal?.aborted) throw error;
    const message = response ? `the server answered ${response.status}` : "the server is out of reach";
    throw new Problem({ error: "unavailable", message });
  }
  if (!response.ok) throw new Problem(answer);
  return answer;
}
