// Sends JSON to a route of posts.py, with the ticket that browser.js holds. Gives the answer, or null if none came.
const TYPING_PAUSE = 300, RESEND_AFTER = 2000, PATIENCE = 20000; // milliseconds
const MOST_KEPT_ALIVE = 20000; // characters: browsers finish only small requests for a tab that is closing

async function post(route, content) {
  const { ticket, runAgain } = globalThis.sceneTextBrowser ?? {}, body = JSON.stringify(content);
  if (!ticket) return null;
  try {
    const options = { method: "POST", headers: { "x-ticket": ticket }, keepalive: body.length < MOST_KEPT_ALIVE };
    const answer = await fetch(`workspace/${route}`, { ...options, body, signal: AbortSignal.timeout(PATIENCE) });
    if (answer.status === 401) runAgain(); // for a new ticket
    return answer.ok ? await answer.json() : null;
  } catch {
    return null;
  }
}

// Calls `exchange` when asked, and again for as long as it gives false. One call at a time keeps them in order.
class Sender {
  constructor(exchange) {
    this.exchange = exchange;
    document.addEventListener("visibilitychange", () => this.sendAfter(0)); // also fetches what another tab did
    addEventListener("focus", () => this.sendAfter(0));
  }

  sendAfter(delay) {
    clearTimeout(this.timer);
    if (delay) this.timer = setTimeout(() => this.send(), delay);
    else this.send();
  }

  async send() {
    if ((this.isWanted = this.isBusy)) return;
    this.isBusy = true;
    const isDone = await this.exchange().finally(() => (this.isBusy = false));
    if (!isDone || this.isWanted) this.sendAfter(isDone ? 0 : RESEND_AFTER);
  }
}
