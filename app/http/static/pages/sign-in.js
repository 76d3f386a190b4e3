import { forgetToken, keepToken } from "../api.js";
import { h } from "../dom.js";
import { live, look } from "../live.js";
import { card } from "../panel.js";
import { heading } from "../parts.js";

export function signInPage() {
  const token = h("input", {
    type: "password",
    required: true,
    "data-focus": true,
    pattern: "\\s*[!-~]+\\s*",
  });
  const remember = h("input", { type: "checkbox" });
  const verdict = h("p.fault", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    keepToken(token.value.trim(), remember.checked);
    await look();
    if (live.problem?.kind !== "unauthorized") return;
    forgetToken();
    verdict.textContent = "That is not this server's token.";
    token.select();
  };
  const fields = [h("label", "API token", token), h("label.check", remember, "Remember it in this browser")];
  return h(
    ".narrow",
    heading("Sign in", "This server asks for the token that it was started with."),
    card(null, {}, h("form.stack", { onsubmit }, fields, h("button", "Sign in"), verdict)),
  );
}
