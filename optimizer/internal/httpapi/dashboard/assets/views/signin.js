import { h } from "../dom.js";
import { card, note } from "../parts.js";

export const signInView = () => [
  h("form", { class: "narrow" }, card("Sign in",
    h("p", {}, "On the Nimbus host, ", h("code", {}, "stormvane dashboard"), " prints a link that signs you in."),
    h("label", { for: "token" }, "Or paste the content of api.token, from the optimizer's data folder:"),
    h("div", { class: "row" },
      h("input", { id: "token", type: "password", autocomplete: "off", required: true }), h("button", { class: "primary" }, "Sign in")),
    note("The token is kept until this tab is closed."))),
];
