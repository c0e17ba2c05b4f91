// Dark or light as the system is, unless the learner switches.
import { part } from "./dom";
import * as storage from "./storage";

const system = matchMedia("(prefers-color-scheme: dark)");
const ofSystem = () => (system.matches ? "dark" : "light");
const current = () => storage.get("theme") ?? ofSystem();

function apply() {
  document.documentElement.dataset.theme = current();
  part("theme").ariaPressed = `${current() === "dark"}`;
}

export function startTheme() {
  part("theme").onclick = () => {
    const other = current() === "dark" ? "light" : "dark";
    storage.set("theme", other === ofSystem() ? null : other);
    apply();
  };
  system.addEventListener("change", apply);
  storage.changes.addEventListener("elsewhere", apply);
  apply();
}
