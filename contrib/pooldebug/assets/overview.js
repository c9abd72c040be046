// The overview: a row for each pool, and the filter.
"use strict";

class Overview {
  #pools = [];
  #section = document.getElementById("overview");
  #filter = document.getElementById("filter");

  // query asks for every pool, so that the filter works at once, and also when the process does not answer.
  query = "";

  constructor(filterText) {
    this.#filter.value = filterText;
    this.#filter.addEventListener("input", () => {
      this.#showRows();
      this.#keepFilterInAddress();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "/" && event.target !== this.#filter && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        this.#filter.focus();
      }
    });
  }

  show(overview) {
    this.#pools = overview.pools;
    const troubled = this.#pools.filter((pool) => pool.diagnoses.length > 0).length;
    document.title = troubled > 0 ? `(${troubled}) Pools` : "Pools";
    setText(document.getElementById("verdict"), verdict(troubled, this.#pools.length));
    this.#showRows();
    this.#section.hidden = false;
  }

  #showRows() {
    const wanted = this.#filter.value.trim();
    const matching = this.#pools.filter((pool) => pool.name.toLowerCase().includes(wanted.toLowerCase()));
    setChildren(document.getElementById("pools"), matching, {
      key: (pool) => pool.id,
      create: () => fromTemplate("row-template"),
      update: showRow,
    });

    const empty = document.getElementById("empty");
    if (this.#pools.length === 0) {
      setText(empty, "This page has no pools. Pass them to pooldebug.New, or to the page's Add.");
    } else {
      setText(empty, `No pool's name contains “${wanted}”.`);
    }
    empty.hidden = matching.length > 0;
    document.getElementById("list").hidden = matching.length === 0;
  }

  // With the filter in the address, it survives a reload and a visit to a pool, and can be sent to someone.
  #keepFilterInAddress() {
    const filter = this.#filter.value;
    history.replaceState(null, "", filter === "" ? "?" : `?${new URLSearchParams({ filter })}`);
  }
}

function verdict(troubled, total) {
  if (total === 0) return "No pools";
  if (troubled === 0) return `${formatCount(total, "pool")}, none in trouble`;
  return `${formatNumber(troubled)} of ${formatCount(total, "pool")} in trouble`;
}

function showRow(row, pool) {
  showSummary(row, pool);
  setAttributes(row.querySelector(".name"), { href: `?${new URLSearchParams({ pool: pool.id })}` });
  showRecent(row.querySelector(".recent"), pool.recent);
  setChildren(row.querySelector(".findings"), pool.diagnoses, {
    key: (diagnosis) => diagnosis.kind,
    create: () => fromTemplate("finding-template"),
    update: (item, diagnosis) => {
      setText(item.querySelector(".title"), diagnosis.title);
      setText(item.querySelector(".detail"), diagnosis.detail);
    },
  });
}

// showRecent draws the small chart of a row. Its view box has one unit for each second, and ends now.
function showRecent(svg, values) {
  const { width, height } = svg.viewBox.baseVal;
  const peak = Math.max(0, ...values);
  const points = values.map((value, index) => ({
    x: width - (values.length - 1 - index),
    y: height - (height * value) / (peak || 1),
  }));
  svg.classList.toggle("zero", peak === 0);
  drawSeries(svg, points, height);
  setText(svg.querySelector("title"), `At most ${formatNumber(peak)} completed a second in the last minute`);
}
