// Conveniences only: every page works without this file.
"use strict";

const REFRESH_MILLISECONDS = 2000;

// A server on UTC with no TZ starts its days where the owner is.
document.cookie = `aiw_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; samesite=strict`;

// A notice is about the last action, and should not come back with a reload or a bookmark.
const address = new URL(location.href);
if (address.searchParams.has("notice")) {
  address.searchParams.delete("notice");
  address.searchParams.delete("undo");
  history.replaceState(null, "", address);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const source = button.previousElementSibling;
    getSelection().selectAllChildren(source);
    // Plain HTTP has no clipboard API.
    if (navigator.clipboard) await navigator.clipboard.writeText(source.textContent);
    else document.execCommand("copy");
    button.textContent = button.dataset.copy;
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  const box = document.querySelector("input[name=q]");
  if (box) box.focus();
  else if (document.body.classList.contains("app")) location.assign("/search");
});

// Keeps a part of the page up to date from the address in its data-live, unless the owner is using it.
async function refresh(part, shown) {
  if (!document.hidden) {
    const reply = await fetch(part.dataset.live).catch(() => null);
    if (reply?.status === 401) return location.reload();
    const markup = reply?.ok ? await reply.text() : shown;
    part.classList.toggle("stale", !reply?.ok);
    if (markup !== shown && !part.matches(":focus-within") && !part.querySelector("details[open]")) {
      part.innerHTML = shown = markup;
    }
  }
  setTimeout(refresh, REFRESH_MILLISECONDS, part, shown);
}

for (const part of document.querySelectorAll("[data-live]")) setTimeout(refresh, REFRESH_MILLISECONDS, part);
