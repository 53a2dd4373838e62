"use strict";
// Filters the findings. Without scripts, the page shows them all.
(() => {
  const STEP = 25;
  const FIRST_NOTES = 5;
  const get = (id) => document.getElementById(id);
  if (!get("changes")) return;
  const many = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
  const changes = [...get("changes").children].map((item) => ({
    item,
    heading: [...item.querySelectorAll("h3, p")].map((part) => part.textContent).join(" "),
    notes: [...item.querySelectorAll("[data-kind]")],
    toggle: item.querySelector("button"),
    isOpen: false,
  }));
  let most = STEP;

  // Shows the first of a change's notes that match, and says whether any does.
  function applyTo({ heading, notes, toggle, isOpen }, kind, text) {
    let found = 0;
    for (const note of notes) {
      const fits =
        (!kind || note.dataset.kind === kind) &&
        (!text || `${heading} ${note.textContent}`.toLowerCase().includes(text));
      found += fits;
      note.hidden = !fits || (Boolean(toggle) && !isOpen && found > FIRST_NOTES);
    }
    if (toggle) {
      toggle.hidden = found <= FIRST_NOTES;
      toggle.textContent = isOpen ? "Show fewer" : `Show all ${found.toLocaleString("en")}`;
      toggle.setAttribute("aria-expanded", isOpen);
    }
    return found > 0;
  }

  // Shows the first changes that match, and returns all that do.
  function apply() {
    const [agent, kind, repository] = ["agent", "kind", "repository"].map((id) => get(id).value);
    const text = get("text").value.trim().toLowerCase();
    const matching = [];
    for (const change of changes) {
      const { item } = change;
      const fits =
        (!agent || item.dataset.agent === agent) &&
        (!repository || item.dataset.repository === repository) &&
        applyTo(change, kind, text);
      if (fits) matching.push(item);
      item.hidden = !fits || matching.length > most;
    }
    const cut = matching.length > most;
    const shown = cut ? `, of which the newest ${most.toLocaleString("en")} are shown` : "";
    get("count").textContent = matching.length
      ? many(matching.length, "change") + shown
      : "Nothing matches these filters.";
    get("more").hidden = !cut;
    return matching;
  }

  for (const change of changes) {
    change.toggle?.addEventListener("click", () => {
      change.isOpen = !change.isOpen;
      apply();
    });
  }
  for (const event of ["input", "change"]) {
    get("filters").addEventListener(event, () => {
      most = STEP;
      apply();
    });
  }
  get("more").addEventListener("click", () => {
    const next = most;
    most *= 4;
    apply()[next].focus();
  });
  get("filters").hidden = false;
  apply();
})();
