// Conveniences only: the library works without this file.
"use strict";

// A page that may not be shown comes as an empty answer.
function withoutPicture(image) {
  const caption = image.closest("figure")?.querySelector("figcaption");
  if (!caption) return image.remove();
  caption.hidden = false;
  image.parentElement.remove();
}

// Pictures above the hit change their height as they load. It stays in view until the owner moves.
let isAtHit = location.hash === "#hit";
for (const kind of ["wheel", "pointerdown", "keydown"]) addEventListener(kind, () => (isAtHit = false), { passive: true });

for (const image of document.querySelectorAll(".cover img, .leaf img")) {
  if (image.complete && image.currentSrc && !image.naturalWidth) withoutPicture(image);
  image.addEventListener("error", () => withoutPicture(image));
  image.addEventListener("load", () => isAtHit && document.getElementById("hit")?.scrollIntoView());
}

// The toolbar names the file once its title has scrolled away.
const tools = document.querySelector(".tools");
if (tools) {
  const watcher = new IntersectionObserver((seen) => tools.classList.toggle("past-title", !seen.at(-1).isIntersecting));
  watcher.observe(document.querySelector("h1"));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  // By position, since a Korean keyboard gives other letters.
  const key = { KeyN: "n", KeyP: "p" }[event.code];
  if (key) document.querySelector(`#matches [aria-keyshortcuts=${key}]`)?.click();
});
