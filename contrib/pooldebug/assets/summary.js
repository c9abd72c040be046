// Shows a pool's name, state and main figures, which a row of the overview and the pool's own page share.
"use strict";

function showSummary(element, pool) {
  // The id is the name, with a suffix that tells two pools of one name apart.
  setText(element.querySelector(".name"), pool.id);

  const state = element.querySelector(".state");
  const stateName = pool.paused && pool.state === "Running" ? "Paused" : pool.state;
  setText(state, stateName);
  setAttributes(state, { "data-state": stateName });

  showUsage(element.querySelector(".workers"), pool.busy, pool.limit);
  showUsage(element.querySelector(".queue"), pool.queued, pool.capacity);
  setText(element.querySelector(".completed b"), formatNumber(pool.completedPerSecond));
  setText(element.querySelector(".failed b"), formatNumber(pool.failedPerSecond));
  element.querySelector(".failed").classList.toggle("some", pool.failedPerSecond > 0);
  element.classList.toggle("trouble", pool.diagnoses.length > 0);
}

// showUsage shows how much of a limit is used. A null limit means that there is none.
function showUsage(element, used, limit) {
  setText(element.querySelector("b"), formatNumber(used));
  setText(element.querySelector(".limit"), limit === null ? "no limit" : `of ${formatNumber(limit)}`);

  const share = limit ? Math.min(used / limit, 1) : 0;
  element.classList.toggle("full", share === 1);
  element.classList.toggle("unbounded", limit === null);
  element.querySelector(".meter span").style.width = `${share * 100}%`;
}
