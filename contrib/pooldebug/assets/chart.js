// A line chart over time. Its legend gives the values at the moment that is pointed at, or else the latest.
"use strict";

const chartMargin = { top: 10, right: 6, bottom: 24, left: 52 };
const timeLabelWidth = 84;
const samplesByKey = { ArrowLeft: -1, ArrowRight: 1, PageDown: -60, PageUp: 60, Home: -Infinity, End: Infinity };

class Chart {
  element = fromTemplate("chart-template");
  #svg = this.element.querySelector("svg");
  #chart;
  #times = [];

  // The last drawing set these, which turn a time and a value into pixels.
  #x;
  #y;

  // The pointer chooses a place, under which the samples pass. The keyboard chooses a time, and follows it.
  #pointerX = null;
  #chosenTime = null;

  constructor() {
    this.#svg.addEventListener("pointerdown", (event) => this.#point(event));
    this.#svg.addEventListener("pointermove", (event) => this.#point(event));
    this.#svg.addEventListener("pointerleave", (event) => {
      // A finger leaves as soon as it is lifted, before the values were read.
      if (event.pointerType !== "touch") {
        this.#choose(null, this.#chosenTime);
      }
    });
    this.#svg.addEventListener("keydown", (event) => this.#press(event));
    this.#svg.addEventListener("blur", () => this.#choose(null, null));

    // This also makes the first drawing, since the chart has no size until it is in the document.
    new ResizeObserver(() => this.#draw()).observe(this.#svg);
  }

  show(chart, times) {
    this.#chart = chart;
    this.#times = times;
    setText(this.element.querySelector(".title"), chart.title);
    setAttributes(this.#svg, { "aria-label": `${chart.title}. The arrow keys move through time.` });
    this.#draw();
  }

  #point(event) {
    this.#choose(event.clientX - this.#svg.getBoundingClientRect().left, null);
  }

  #press(event) {
    if (event.key === "Escape") {
      this.#choose(null, null);
    } else if (event.key in samplesByKey && !event.altKey && !event.metaKey && this.#times.length > 0) {
      event.preventDefault();
      const move = samplesByKey[event.key] * (event.shiftKey ? 10 : 1);
      const index = Math.min(Math.max(this.#chosenIndex() + move, 0), this.#times.length - 1);
      this.#choose(null, this.#times[index]);
    }
  }

  #choose(pointerX, time) {
    this.#pointerX = pointerX;
    this.#chosenTime = time;
    this.#showChosen();
  }

  // #chosenIndex returns the position of the sample whose values are shown, or -1 if there is no sample yet.
  #chosenIndex() {
    const x = this.#chosenTime === null ? this.#pointerX : this.#x(this.#chosenTime);
    if (x === null) {
      return this.#times.length - 1;
    }
    const distances = this.#times.map((time) => Math.abs(this.#x(time) - x));
    return distances.indexOf(Math.min(...distances));
  }

  #draw() {
    const { width, height } = this.#svg.getBoundingClientRect();
    if (width === 0) {
      return;
    }
    const { top, left } = chartMargin;
    const right = width - chartMargin.right;
    const bottom = height - chartMargin.bottom;

    const peak = Math.max(0, ...this.#chart.series.map((series) => Math.max(...series.values)));
    const values = valueScale(peak, this.#chart.unit);
    const times = timeScale(this.#times, Math.max((right - left) / timeLabelWidth, 1));
    this.#x = (time) => left + ((right - left) * (time - times.start)) / times.span;
    this.#y = (value) => bottom - ((bottom - top) * value) / values.max;

    drawTicks(this.#svg.querySelector(".values"), values.ticks, (tick) => {
      const y = Math.round(this.#y(tick.value));
      return { line: { x1: left, x2: right, y1: y, y2: y }, text: { x: left - 8, y } };
    });
    const timesThatFit = times.ticks.filter((tick) => this.#x(tick.time) < width - timeLabelWidth / 3);
    drawTicks(this.#svg.querySelector(".times"), timesThatFit, (tick) => {
      const x = Math.round(this.#x(tick.time));
      return { line: { x1: x, x2: x, y1: bottom, y2: bottom + 4 }, text: { x, y: bottom + 18 } };
    });
    this.#drawLines(bottom);
    setAttributes(this.#svg.querySelector(".cursor"), { y1: top, y2: bottom });
    this.#showChosen();
  }

  #drawLines(bottom) {
    // A series that is zero throughout goes first, so that it hides none that has something to show.
    const hasValues = (series) => series.values.some((value) => value > 0);
    const inDrawingOrder = this.#chart.series.toSorted((a, b) => hasValues(a) - hasValues(b));
    setChildren(this.#svg.querySelector(".lines"), inDrawingOrder, {
      key: (series) => series.name,
      create: () => fromTemplate("series-template").firstElementChild,
      update: (group, series) => {
        const points = series.values.map((value, index) => this.#position(index, value));
        group.classList.toggle("zero", !hasValues(series));
        drawSeries(group, points, bottom);
      },
    });
  }

  #position(index, value) {
    return value === null ? null : { x: this.#x(this.#times[index]), y: this.#y(value) };
  }

  #showChosen() {
    const index = this.#chosenIndex();
    const isChosen = index >= 0 && (this.#pointerX !== null || this.#chosenTime !== null);
    const moment = isChosen ? `at ${formatTime(this.#times[index])}` : "latest";
    const readings = this.#chart.series.map((series) => {
      const value = series.values[index] ?? null;
      return { name: series.name, text: formatValue(value, this.#chart.unit), point: this.#position(index, value) };
    });

    this.element.classList.toggle("chosen", isChosen);
    setText(this.element.querySelector(".moment"), moment);
    setChildren(this.element.querySelector(".legend"), readings, {
      key: (reading) => reading.name,
      create: () => fromTemplate("legend-template"),
      update: (item, reading) => {
        setText(item.querySelector(".series"), reading.name);
        setText(item.querySelector("b"), reading.text);
      },
    });
    setAttributes(this.#svg, {
      "aria-valuemax": Math.max(this.#times.length - 1, 0),
      "aria-valuenow": Math.max(index, 0),
      "aria-valuetext": `${moment}: ${readings.map((reading) => `${reading.name} ${reading.text}`).join(", ")}`,
    });
    if (isChosen) {
      this.#drawCursor(this.#x(this.#times[index]), readings);
    }
  }

  #drawCursor(x, readings) {
    setAttributes(this.#svg.querySelector(".cursor"), { x1: x, x2: x });
    const measured = readings.filter((reading) => reading.point !== null);
    setChildren(this.#svg.querySelector(".dots"), measured, {
      key: (reading) => reading.name,
      create: () => svgElement("circle"),
      update: (dot, { point }) => setAttributes(dot, { cx: point.x, cy: point.y, r: 4 }),
    });
  }
}

// drawTicks draws an axis. For each tick, place returns the attributes of its line and of its text.
function drawTicks(axis, ticks, place) {
  setChildren(axis, ticks, {
    create: () => fromTemplate("tick-template").firstElementChild,
    update: (group, tick) => {
      const { line, text } = place(tick);
      setAttributes(group.querySelector("line"), line);
      setAttributes(group.querySelector("text"), text);
      setText(group.querySelector("text"), tick.label);
    },
  });
}

// drawSeries sets the paths of a line and of the area under it. A null point leaves a gap in both.
function drawSeries(group, points, bottom) {
  const runs = [];
  points.forEach((point, index) => {
    if (point === null) {
      return;
    }
    if (!points[index - 1]) {
      runs.push([]);
    }
    runs.at(-1).push(point);
  });

  let line = "";
  let area = "";
  for (const run of runs) {
    const path = `M${run.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
    line += `${path}h0`; // the step of no length shows a lone point as a dot
    area += `${path}V${bottom}H${run[0].x.toFixed(1)}Z`;
  }
  setAttributes(group.querySelector(".line"), { d: line });
  setAttributes(group.querySelector(".area"), { d: area });
}
