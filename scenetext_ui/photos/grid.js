// The tiles of grid.py. A tile that has not changed is kept, so it neither flickers nor loses the focus.
function add(tag, properties, to) {
  return to.appendChild(Object.assign(document.createElement(tag), properties));
}

function fill(button, { title, address, size, words, hits }) {
  button.replaceChildren();
  const frame = add("span", { className: "frame" }, button);
  if (address) add("img", { src: address, alt: "", draggable: false }, frame);
  const outlines = hits.map((points) => `<polygon points="${points.flat().map(Number)}"/>`).join("");
  frame.insertAdjacentHTML("beforeend", `<svg viewBox="0 0 ${size.map(Number).join(" ")}">${outlines}</svg>`);
  add("span", { className: "name", textContent: title.split("/").at(-1), title }, button);
  const caption = add("small", {}, button);
  caption.append(words[0]);
  if (words[1]) add("mark", { textContent: words[1] }, caption);
  caption.append(words[2]);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const grid = parentElement.querySelector(".photo-grid") ?? add("div", { className: "photo-grid" }, parentElement);
  while (grid.children.length > data.length) grid.lastChild.remove();
  data.forEach(({ isShown, ...tile }, place) => {
    const button = grid.children[place] ?? add("button", {}, grid);
    if (button.drawn !== (button.drawn = JSON.stringify(tile))) fill(button, tile);
    button.ariaPressed = isShown;
    button.onclick = () => setTriggerValue("pick", tile.id);
  });
}
