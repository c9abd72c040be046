// Starts the view that the address asks for, updates it each second, and says when the process does not answer.
"use strict";

// In milliseconds. A late answer is reported long before it is given up, so that a slow link still works.
const updateInterval = 1000;
const lateAfter = 3000;
const giveUpAfter = 10000;

let lastAnswerTime = null;

function showLive() {
  lastAnswerTime = Date.now();
  showConnection("live", selectedRange ? "Live, except the selection" : "Live");
}

function showLost(reason) {
  const age = lastAnswerTime === null ? "" : ` The figures below are from ${formatTime(lastAnswerTime)}.`;
  setText(document.getElementById("lost-detail"), `${reason}${age} Trying again.`);
  showConnection("lost", "No answer");
}

function showConnection(state, label) {
  const connection = document.getElementById("connection");
  setAttributes(connection, { "data-state": state });
  connection.textContent = label; // not held by a selection, since it must be true even after "select all"
  document.getElementById("lost").hidden = state !== "lost";
  document.body.classList.toggle("stale", state === "lost");
}

// request returns the status of the answer, and its data if that is JSON. Without an answer it returns null.
async function request(query) {
  const late = setTimeout(() => showLost("A request is hanging."), lateAfter);
  try {
    // A relative address would inherit a password from the page's own, and fetch refuses those.
    const response = await fetch(location.origin + location.pathname + query, {
      headers: { Accept: "application/json" },
      cache: "no-store",
      signal: AbortSignal.timeout(giveUpAfter),
    });
    const isJSON = response.headers.get("Content-Type")?.startsWith("application/json");
    return { status: response.status, data: response.ok && isJSON ? await response.json() : null };
  } catch {
    return null;
  } finally {
    clearTimeout(late);
  }
}

async function update(view) {
  const answer = await request(view.query);
  if (answer === null) {
    showLost("The last request failed.");
  } else if (answer.data !== null) {
    view.show(answer.data);
    showLive();
  } else if (answer.status === 404 && view instanceof PoolPage) {
    view.showMissing();
    showLive();
  } else {
    showLost(`The last request got HTTP status ${answer.status} and no figures.`);
  }
}

// keepUpdating has at most one request under way, and makes none while the tab is hidden.
async function keepUpdating(view) {
  for (;;) {
    const interval = new Promise((resolve) => setTimeout(resolve, updateInterval));
    await update(view);
    await interval;
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
  }
}

function start() {
  const parameters = new URLSearchParams(location.search);
  setText(document.getElementById("host"), location.host);
  if (parameters.has("pool")) {
    keepUpdating(new PoolPage(parameters.get("pool")));
  } else {
    keepUpdating(new Overview(parameters.get("filter") ?? ""));
  }
}

start();
