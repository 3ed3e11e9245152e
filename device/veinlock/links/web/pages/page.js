// Keeps the element #live up to date by fetching the same page again. When its data-phase changes, the whole page is due.

const PATIENCE_MS = 8000;

let leaving = false; // a form is on its way, and a reload would cancel it

function removePicture() {
  document.querySelector("#live img")?.removeAttribute("src");
}

async function refresh(live) {
  const options = { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(location.pathname, options);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  if (leaving) return false;
  if (fresh?.dataset.phase !== live.dataset.phase) {
    removePicture();
    location.replace(location.pathname);
    return false;
  }
  if (fresh.innerHTML !== live.innerHTML) {
    await document.adoptNode(fresh).querySelector("img")?.decode(); // or the picture would flicker
    live.replaceChildren(...fresh.childNodes);
  }
  return true;
}

async function follow(live) {
  const offline = document.getElementById("offline");
  for (let going = true; going; ) {
    await new Promise((resume) => setTimeout(resume, live.dataset.every));
    if (document.hidden) continue;
    try {
      going = await refresh(live);
      offline.hidden = true;
    } catch {
      removePicture();
      offline.hidden = false;
    }
  }
}

addEventListener("submit", (event) => {
  if (event.target.elements.now) event.target.elements.now.value = Math.round(Date.now() / 1000);
  event.submitter?.setAttribute("aria-busy", "true");
  leaving = true;
});
addEventListener("pageshow", (event) => event.persisted && location.replace(location.href));
document.addEventListener("visibilitychange", removePicture); // a phone keeps a screenshot of each tab

const live = document.getElementById("live");
if (live) follow(live);
