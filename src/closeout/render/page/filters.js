"use strict";
// Filters the findings. Without scripts, the page shows them all.
(() => {
  const STEP = 25;
  const get = (id) => document.getElementById(id);
  if (!get("changes")) return;
  const many = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
  const changes = [...get("changes").children].map((item) => ({
    item,
    heading: [...item.querySelectorAll("h3, p")].map((part) => part.textContent).join(" "),
    notes: [...item.querySelectorAll("[data-kind]")],
  }));
  let most = STEP;

  // Shows the first changes that match, and returns all that do.
  function apply() {
    const [agent, kind, repository] = ["agent", "kind", "repository"].map((id) => get(id).value);
    const text = get("text").value.trim().toLowerCase();
    const matching = [];
    let found = 0;
    for (const { item, heading, notes } of changes) {
      const { dataset } = item;
      const fits =
        (!agent || dataset.agent === agent) && (!repository || dataset.repository === repository);
      const before = found;
      for (const note of fits ? notes : []) {
        note.hidden =
          (kind !== "" && note.dataset.kind !== kind) ||
          (text !== "" && !`${heading} ${note.textContent}`.toLowerCase().includes(text));
        if (!note.hidden) found += 1;
      }
      if (found > before) matching.push(item);
      item.hidden = found === before || matching.length > most;
    }
    const cut = matching.length > most;
    const counted = `${many(found, "finding")} in ${many(matching.length, "change")}`;
    const shown = cut ? `. The newest ${most.toLocaleString("en")} changes are shown.` : "";
    get("count").textContent = found ? counted + shown : "No finding matches these filters.";
    get("more").hidden = !cut;
    return matching;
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
