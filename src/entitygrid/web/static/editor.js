const PAUSE_MS = 250;
const [text, file, reorder, undo, status, report] = [
  "text", "file", "reorder", "undo", "status", "report",
].map((id) => document.getElementById(id));
let timer, before, latest = 0, title = "Your text";

async function post(path, body, type = "application/json") {
  const response = await fetch(path, { method: "POST", body, headers: { "Content-Type": type } });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(answer.detail);
}

const request = () => JSON.stringify({ id: title, text: text.value });
const complain = (error) => { status.textContent = error.message; };

async function refresh() {
  const turn = ++latest;
  try {
    const html = text.value.trim() ? await (await post("report", request())).text() : "";
    // Answers can overtake each other. The server has escaped the text in this HTML.
    if (turn === latest) report.innerHTML = html;
  } catch (error) {
    if (turn !== latest) return;
    report.replaceChildren();
    complain(error);
  }
}

function replaceText(value, message) {
  before = text.value;
  undo.hidden = !before;
  text.value = value;
  status.textContent = message;
  refresh();
}

text.addEventListener("input", () => {
  undo.hidden = true;
  status.textContent = "";
  if (!text.value) title = "Your text";
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS);
});

file.addEventListener("change", async () => {
  const [chosen] = file.files;
  if (!chosen) return;
  try {
    const path = `upload?name=${encodeURIComponent(chosen.name)}`;
    const answer = await (await post(path, chosen, "application/octet-stream")).json();
    title = chosen.name;
    replaceText(answer.text, "");
  } catch (error) {
    complain(error);
  }
});

reorder.addEventListener("click", async () => {
  const sent = text.value;
  try {
    const found = await (await post("api/reorder", request())).json();
    if (text.value !== sent) return; // it was edited meanwhile
    if (found.score_after === found.score_before) {
      status.textContent = found.note ?? "No better order was found.";
    } else {
      const scores = `${found.score_before.toFixed(2)} before, ${found.score_after.toFixed(2)} after.`;
      replaceText(found.text, `${scores} A higher score need not read better, so check it.`);
    }
  } catch (error) {
    complain(error);
  }
});

undo.addEventListener("click", () => {
  title = "Your text";
  replaceText(before, "");
  undo.hidden = true;
});

refresh();
