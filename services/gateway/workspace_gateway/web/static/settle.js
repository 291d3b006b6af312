// Sends a form without leaving the page, and gives Review its keys. Without this file the same forms load a new page.
"use strict";

(() => {
  const main = document.querySelector("main");
  const announcer = Object.assign(document.createElement("p"), { className: "unseen", ariaLive: "polite" });
  document.body.append(announcer);
  // One form at a time, in the order in which they were sent, so that the last page to arrive is the newest.
  let sending = Promise.resolve();

  const rows = () => [...main.querySelectorAll("[data-row]")];
  const queue = () => [...main.querySelectorAll("[data-queue] > [data-row]")];

  function choose(card) {
    for (const each of queue()) each.classList.toggle("current", each === card);
  }

  function show(page, form) {
    const before = rows().map((row) => row.dataset.row);
    const place = before.indexOf(form.closest("[data-row]")?.dataset.row);
    const drafts = [...main.querySelectorAll(":is(input, textarea, select)[id]")].filter((field) => field.form !== form);
    const typing = drafts.find((field) => field === document.activeElement);
    main.replaceChildren(...page.querySelector("main").childNodes);
    for (const draft of drafts) {
      const field = document.getElementById(draft.id);
      if (field) field.value = draft.value;
    }
    main.querySelector(".notice")?.classList.add("floating");
    announcer.textContent = main.querySelector(".notice p")?.textContent ?? "";

    // Focus goes to the row that an undo brought back, or else to the one that took the settled row's place.
    const after = rows();
    const row = place < 0 ? after.find((each) => !before.includes(each.dataset.row)) : after[place] ?? after.at(-1);
    choose(row ?? queue()[0]);
    if (typing) document.getElementById(typing.id)?.focus();
    else if (row?.matches("[tabindex]")) row.focus();
    else row?.querySelector("button, a")?.focus({ preventScroll: true });
    main.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
  }

  async function send(form) {
    // Not form.action, which a field of that name hides.
    const request = { method: "POST", body: new URLSearchParams(new FormData(form)), headers: { Accept: "text/html" } };
    const reply = await fetch(form.getAttribute("action"), request);
    if (reply.redirected && new URL(reply.url).pathname !== location.pathname) location.assign(reply.url);
    else show(new DOMParser().parseFromString(await reply.text(), "text/html"), form);
  }

  main.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.matches("[data-in-place]")) return;
    event.preventDefault();
    const row = form.closest("[data-row]") ?? form;
    if (row.ariaBusy) return;
    row.ariaBusy = "true";
    // If no page of ours came back, the browser sends the form itself and shows what went wrong.
    sending = sending.then(() => send(form)).catch(() => main.appendChild(form).submit());
  });

  main.addEventListener("focusin", (event) => {
    const card = event.target.closest("[data-queue] > [data-row]");
    if (card) choose(card);
  });

  // By the key's place, so that they work while the keyboard types Korean.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") main.querySelector(".popover[open] > summary")?.click();
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
    const cards = queue();
    const current = main.querySelector("[data-queue] > .current");
    const step = { KeyJ: 1, KeyK: -1 }[event.code];
    if (step) return cards[cards.indexOf(current) + step]?.focus();
    if (event.repeat) return;
    // An undo waits for the choice that is on its way, or it would take back the one before.
    if (event.code === "KeyU") sending.then(() => main.querySelector("[data-undo]")?.click());
    else if (/^[1-3]$/.test(event.key)) current?.querySelector(`[data-key="${event.key}"]`)?.click();
  });

  choose(queue()[0]);
})();
