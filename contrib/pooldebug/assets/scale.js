// Chooses the range and the labelled ticks of a chart's axes.
"use strict";

// valueScale returns an axis from zero to a round number that is at least peak.
function valueScale(peak, unit) {
  const isDuration = unit === "seconds";
  const size = isDuration ? durationUnit(peak).seconds : 1;

  const highest = peak / size || 1;
  const roundStep = roundUp(highest / 4);
  const step = isDuration ? roundStep : Math.max(roundStep, 1); // counts are whole
  const steps = Math.ceil(highest / step);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => ({
    value: index * step * size,
    label: tickLabel(index * step * size, unit),
  }));
  return { max: steps * step * size, ticks };
}

function tickLabel(value, unit) {
  if (value === 0) return "0";
  if (unit === "seconds") return formatDuration(value);
  return compactNumber.format(value) + (unit === "per second" ? "/s" : "");
}

// roundUp returns the least number of the series 1, 2, 5, 10, 20… that is at least value.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value);
}

// timeScale returns an axis in Unix milliseconds that ends with the last of times. It widens with
// the history, so that the first minutes of a process are not squeezed into a corner.
function timeScale(times, maxTicks) {
  const second = 1000;
  const minute = 60 * second;
  const end = times.at(-1) ?? Date.now();
  const span = Math.max(end - (times[0] ?? end), minute);
  const steps = [15, 30, 60, 120, 180, 300].map((count) => count * second);
  const step = steps.find((length) => span / length <= maxTicks) ?? Math.ceil(span / maxTicks / minute) * minute;

  const start = end - span;
  const ticks = [];
  for (let time = Math.ceil(start / step) * step; time <= end; time += step) {
    const label = formatTime(time);
    ticks.push({ time, label: step < minute ? label : label.slice(0, "hh:mm".length) });
  }
  return { start, span, ticks };
}
