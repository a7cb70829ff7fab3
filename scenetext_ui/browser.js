// Does what browser.py asks.
const ENOUGH_IN_SIGHT = 160; // pixels of an element's height
const PATIENCE_FRAMES = 120;
const memory = (globalThis.sceneTextBrowser ??= { occasions: new Map(), pushState: history.pushState.bind(history) });

// A busy browser may get a page's query before the page's path, and one that has gone Back, after it.
function showAddress({ page, pages, query }) {
  const showQuery = () => {
    const last = location.pathname.split("/").findLast(Boolean), search = query && `?${query}`;
    if (page !== (pages.includes(last) ? last : "") || search === location.search) return;
    history.replaceState(history.state, "", location.pathname + search);
  };
  // Streamlit would add an entry at each change of the query, and empty the query of a page that it is leaving.
  history.pushState = (state, title, address) => {
    if (new URL(address, location).pathname === location.pathname) return;
    memory.pushState(state, title, address);
    showQuery();
  };
  showQuery();
}

// Streamlit leaves the old screen up after it reconnects, though the server may have forgotten that visit.
function stayCurrent({ ticket, wasDeleted }, setTriggerValue) {
  memory.runAgain = () => setTriggerValue("again", Math.random());
  if (!memory.tabs) {
    const app = document.querySelector("[data-test-connection-state]");
    const onChange = () => app.dataset.testConnectionState === "CONNECTED" && memory.runAgain();
    new MutationObserver(onChange).observe(app, { attributeFilter: ["data-test-connection-state"] });
    memory.tabs = Object.assign(new BroadcastChannel("scenetext"), { onmessage: () => memory.runAgain() });
  }
  if (wasDeleted && memory.ticket !== ticket) {
    globalThis.sceneTextSenders?.forEach((sender) => sender.tell({ isStopped: true }));
    memory.tabs.postMessage("deleted");
  }
  memory.ticket = ticket;
}

function download({ address, occasion }) {
  if (memory.saved === occasion) return;
  memory.saved = occasion;
  // A form, so that the browser writes the answer straight to a file. The frame takes any other answer.
  const add = (tag, properties, to) => to.appendChild(Object.assign(document.createElement(tag), properties));
  const frame = add("iframe", { name: `saving-${occasion}`, hidden: true }, document.body);
  const form = add("form", { method: "post", action: address, target: frame.name }, document.body);
  add("input", { type: "hidden", name: "ticket", value: memory.ticket }, form);
  form.submit();
  form.remove();
}

async function reveal({ key, occasion, withFocus }) {
  if (memory.occasions.get(key) === occasion) return;
  memory.occasions.set(key, occasion);
  let element;
  for (let frame = 0; frame < PATIENCE_FRAMES && !element?.innerText; frame++) {
    await new Promise(requestAnimationFrame);
    element = document.querySelector(`.st-key-${CSS.escape(key)}`);
  }
  if (!element) return;
  if (withFocus) Object.assign(element, { tabIndex: -1 }).focus({ preventScroll: true });
  const { top, bottom } = element.getBoundingClientRect();
  const underHeader = document.querySelector("header").getBoundingClientRect().bottom;
  if ((withFocus ? top : bottom - ENOUGH_IN_SIGHT) >= underHeader && top + ENOUGH_IN_SIGHT <= innerHeight) return;
  // Without the focus it stops halfway up, so that what was clicked stays in sight too.
  element.style.scrollMarginTop = `${withFocus ? underHeader + 8 : innerHeight / 2}px`;
  element.scrollIntoView({ behavior: matchMedia("(prefers-reduced-motion)").matches ? "instant" : "smooth" });
}

export default function ({ data, setTriggerValue }) {
  ({ showAddress, stayCurrent, download, reveal })[data.action](data, setTriggerValue);
}
