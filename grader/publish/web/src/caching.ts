// Have the service worker keep the site, and say when it can be used offline.
import { part } from "./dom";
import { asset } from "./site";

const workers: ServiceWorkerContainer | undefined = navigator.serviceWorker; // none on plain http
let isWanted = false;

function fill() {
  if (isWanted) workers?.controller?.postMessage(asset("."));
}

export function startCaching() {
  workers?.register("offline.js").catch(() => {}); // then the page never says that it is ready
  workers?.addEventListener("controllerchange", fill);
  workers?.addEventListener("message", () => {
    part("offline").textContent = "Ready for offline use";
  });
  addEventListener("online", fill);
}

/** Fetch the rest of the site. It is called when that no longer holds up Python's start. */
export function cacheTheRest() {
  if (isWanted) return;
  isWanted = true;
  workers?.ready.then(({ active }) => active?.postMessage(asset(".")));
}
