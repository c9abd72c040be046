// Writes numbers, durations and times for reading. They are in English, like the text beside them.
"use strict";

const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const oneDecimal = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compactNumber = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const timeOfDay = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

function formatNumber(value) {
  return value < 100 ? oneDecimal.format(value) : wholeNumber.format(value);
}

function formatCount(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// durationUnit returns the unit in which a duration of that many seconds reads best.
function durationUnit(seconds) {
  if (seconds >= 7200) return { name: "h", seconds: 3600 };
  if (seconds >= 120) return { name: "min", seconds: 60 };
  if (seconds >= 1 || seconds === 0) return { name: "s", seconds: 1 };
  if (seconds >= 1e-3) return { name: "ms", seconds: 1e-3 };
  return { name: "µs", seconds: 1e-6 };
}

function formatDuration(seconds) {
  const unit = durationUnit(seconds);
  return `${threeDigits.format(seconds / unit.seconds)} ${unit.name}`;
}

// formatValue writes a value of a chart that has the given unit. Null means that nothing was measured.
function formatValue(value, unit) {
  if (value === null) return "–";
  if (unit === "seconds") return formatDuration(value);
  if (unit === "per second") return `${formatNumber(value)}/s`;
  return formatNumber(value);
}

// formatTime writes Unix milliseconds as the time of day in the reader's zone.
function formatTime(milliseconds) {
  return timeOfDay.format(milliseconds);
}
