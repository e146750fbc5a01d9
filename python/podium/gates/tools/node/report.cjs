// Write what Podium reads as a `Report`, one for each start of a tool.
const { renameSync, writeFileSync } = require("fs");
const { join, relative, resolve } = require("path");

const given = JSON.parse(process.env.PODIUM_NODE);
const pathOf = (file) => relative(given.root, resolve(file));
// A lone surrogate is not valid in JSON that others read.
const whole = (_, value) => (typeof value === "string" ? Buffer.from(value).toString() : value);

function save(tool, report) {
  const path = join(given.reports, `${tool}-${given.start ?? process.pid}`);
  writeFileSync(path, JSON.stringify(report, whole));
  renameSync(path, `${path}.json`);
}

// `names` is empty for a whole file. A failure has `errors`, each a text that may end in a stack.
function testCase(file, names, outcome, { errors = [], retried = false } = {}) {
  const path = file ? pathOf(file) : ".";
  const id = [path, ...names].join("::");
  if (outcome !== "failed") return { id, outcome, retried: retried && outcome === "passed" };
  const text = errors.join("\n").replace(/\x1b\[[\d;]*m/g, "");
  // Frames and quoted source change with any edit nearby.
  const signature = text.replace(/^(?:\s+at .*|[ >]*\d* \|.*)$/gm, "").replace(/\n\s*\n/g, "\n").trim();
  const line = /^:(\d+):\d/.exec(text.split(path).find((part) => /^:\d+:\d/.test(part)) || "");
  return { id, outcome, signature, message: signature + (line ? `\nat ${path}:${line[1]}` : "") };
}

function describe(error) {
  if (!error || typeof error !== "object") return String(error);
  const frames = String(error.stack).match(/^\s+at .*/gm) || [];
  return [`${error.name || "Error"}: ${error.message}`, ...frames].join("\n");
}

module.exports = { describe, given, pathOf, save, testCase };
