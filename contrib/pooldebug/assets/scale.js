// Chooses the range and the labelled ticks of a chart's axes.
"use strict";

// valueScale returns an axis from zero to a round number that is at least peak.
function valueScale(peak, unit) {
  const duration = unit === "seconds" ? durationUnit(peak) : null;
  const size = duration ? duration.seconds : 1;
  const suffix = duration ? ` ${duration.name}` : unit === "per second" ? "/s" : "";

  const highest = peak / size || 1;
  const roundStep = roundUp(highest / 4);
  const step = duration ? roundStep : Math.max(roundStep, 1); // counts are whole
  const steps = Math.ceil(highest / step);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => ({
    value: index * step * size,
    label: index === 0 ? "0" : compactNumber.format(index * step) + suffix,
  }));
  return { max: steps * step * size, ticks };
}

// roundUp returns the least number of the series 1, 2, 5, 10, 20… that is at least value.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value);
}

// timeScale returns an axis in Unix milliseconds that ends with the last of times. It widens in steps
// as the history grows, so that the first minutes of a process are not squeezed into a corner.
function timeScale(times, maxTicks) {
  const second = 1000;
  const minute = 60 * second;
  const end = times.at(-1) ?? Date.now();
  const covered = end - (times[0] ?? end);
  const span = [1, 2, 5, 10, 15].map((count) => count * minute).find((length) => length >= covered) ?? covered;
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
