// The student's notes, sent at each pause in the typing and again until the server has them.
// What is unsaved outlives the element, and so a visit to another page.
const notes = (globalThis.sceneTextNotes ??= { unsaved: null, known: [], sender: new Sender(exchange) });

async function exchange() {
  const { unsaved, known, field } = notes;
  if (unsaved === null && !field.isConnected) return true;
  if (unsaved !== null) known.push(unsaved); // it may arrive, though no answer does
  const answer = await post("notes", { text: unsaved, known });
  if (answer && notes.unsaved === unsaved) show(answer.text);
  else if (!answer && unsaved !== null) notes.status.textContent = "Not saved yet: waiting for the server";
  return Boolean(answer) || notes.unsaved === null;
}

function show(text) {
  Object.assign(notes, { unsaved: null, known: [text] });
  if (notes.field.value !== text) notes.field.value = text;
  notes.status.textContent = text && "Saved";
}

export default function ({ parentElement, data }) {
  const field = parentElement.querySelector("textarea"), { sender } = notes;
  if (field !== notes.field) {
    Object.assign(notes, { field, status: parentElement.querySelector("span") });
    if (notes.unsaved === null) show(data.text);
    else field.value = notes.unsaved;
    field.maxLength = data.longest;
    field.oninput = () => {
      notes.unsaved = field.value;
      notes.status.textContent = "Saving…";
      sender.sendAfter(TYPING_PAUSE);
    };
    field.onblur = () => sender.sendAfter(0);
    field.onkeydown = (event) => event.stopPropagation(); // or Streamlit would take letters for its own shortcuts
  }
  if (data.text !== field.value) sender.sendAfter(0);
  // The lessons and stories on this page may have grown in another tab.
  document.onvisibilitychange = () => field.isConnected && !document.hidden && globalThis.sceneTextBrowser.runAgain();
}
