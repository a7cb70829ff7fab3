// The student's notes, sent at each pause in the typing and again until the server says that it has them.
const PAUSE = 250, RESEND_AFTER = 2500; // milliseconds
// What is unsaved outlives the element, and so a visit to another page.
const notes = (globalThis.sceneTextNotes ??= { unsaved: null, known: new Set() });

export default function ({ parentElement, data, setTriggerValue }) {
  const field = parentElement.querySelector("textarea"), status = parentElement.querySelector("span");
  const sendAfter = (delay) => {
    clearTimeout(notes.timer);
    notes.timer = setTimeout(() => {
      if (!field.isConnected) return;
      if (notes.unsaved) notes.known.add(notes.unsaved.text);
      setTriggerValue("typed", { ...notes.unsaved, known: [...notes.known] });
      if (notes.unsaved) sendAfter(RESEND_AFTER);
    }, delay);
  };
  if (notes.unsaved?.id === data.saved) notes.unsaved = null;
  if (notes.unsaved) sendAfter(field.value === notes.unsaved.text ? PAUSE : 0);
  else notes.known = new Set([data.text]), clearTimeout(notes.timer);
  const text = notes.unsaved?.text ?? data.text;
  if (field.value !== text) field.value = text;
  field.maxLength = data.longest;
  status.textContent = notes.unsaved ? "Saving…" : text && "Saved";
  field.oninput = () => {
    notes.unsaved = { id: String(Math.random()), text: field.value };
    status.textContent = "Saving…";
    sendAfter(PAUSE);
  };
  field.onfocus = field.onblur = () => sendAfter(0); // on focus, to fetch what another tab wrote
  field.onkeydown = (event) => event.stopPropagation(); // or Streamlit would take letters for its own shortcuts
}
