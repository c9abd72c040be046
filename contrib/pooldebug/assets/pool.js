// The page of one pool: its diagnoses, figures, charts, tasks and details.
"use strict";

class PoolPage {
  #id;
  #charts = new WeakMap(); // by element
  #report = document.getElementById("report");
  #missing = document.getElementById("missing");

  constructor(id) {
    this.#id = id;
    this.query = `?${new URLSearchParams({ pool: id })}`;
    document.title = `${id} · Pools`;
    document.getElementById("pool").hidden = false;
  }

  show(pool) {
    this.#missing.hidden = true;
    this.#report.hidden = false;
    showSummary(this.#report, pool);
    showDiagnoses(pool.diagnoses);
    this.#showCharts(pool.charts, pool.times);
    showFacts(pool.facts);

    document.getElementById("tasks").hidden = !pool.tasks;
    if (pool.tasks) {
      showTasks(document.getElementById("running"), pool.tasks.running);
      showTasks(document.getElementById("next"), pool.tasks.next);
    }
  }

  showMissing() {
    setText(this.#missing, `There is no pool named “${this.#id}”. It was removed from this page, or never added.`);
    this.#missing.hidden = false;
    this.#report.hidden = true;
  }

  #showCharts(charts, times) {
    setChildren(document.getElementById("charts"), charts, {
      key: (chart) => chart.id,
      create: () => {
        const chart = new Chart();
        this.#charts.set(chart.element, chart);
        return chart.element;
      },
      update: (element, chart) => this.#charts.get(element).show(chart, times),
    });
  }
}

function showDiagnoses(diagnoses) {
  setChildren(document.getElementById("diagnoses"), diagnoses, {
    key: (diagnosis) => diagnosis.kind,
    create: () => fromTemplate("diagnosis-template"),
    update: (item, diagnosis) => {
      setText(item.querySelector(".title"), diagnosis.title);
      setText(item.querySelector(".detail"), diagnosis.detail);
      setText(item.querySelector(".remedy"), diagnosis.remedy);
    },
  });
}

function showFacts(facts) {
  setChildren(document.getElementById("facts"), facts, {
    key: (fact) => fact.label,
    create: () => fromTemplate("fact-template"),
    update: (item, fact) => {
      setText(item.querySelector("dt"), fact.label);
      setText(item.querySelector("dd"), fact.value);
    },
  });
}

function showTasks(section, tasks) {
  section.querySelector(".none").hidden = tasks.length > 0;
  section.querySelector("small").hidden = tasks.every((task) => task.seconds === null);
  setChildren(section.querySelector("ol"), tasks, {
    create: () => fromTemplate("task-template"),
    update: (item, { task, seconds }) => {
      // Selected text is kept, and must not get the age of the task that took its place.
      if (isSelected(item)) {
        return;
      }
      item.classList.toggle("unnamed", task === "");
      setText(item.querySelector(".task"), task || "not shown: no slog.LogValuer");
      setText(item.querySelector(".age"), seconds === null ? "" : formatDuration(seconds));
    },
  });
}
