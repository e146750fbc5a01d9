// Every Node process of a check loads this first. If the process is a known tool, its options are changed
// so that it reports to Podium, runs everything once, and rewrites nothing.
const { existsSync, mkdirSync, realpathSync, writeFileSync } = require("fs");
const { join } = require("path");
const { pathToFileURL } = require("url");

const own = (name) => join(__dirname, name);

// Vitest takes a reporter from the project or from a package, so this one gets a package beside the reports.
function asPackage(name) {
  const folder = join(require("./report.cjs").given.reports, "node_modules", `podium-${process.pid}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `export { default } from ${JSON.stringify(pathToFileURL(own(name)))};`);
  return join(folder, name);
}

// `entry` is the program's path under node_modules. `drop` matches whole options, `valued` those followed by a value,
// and `idle` the words with which the tool checks nothing. The file of the tool's name saves the report.
const TOOLS = {
  jest: {
    entry: /^(?:jest(?:-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/,
    idle: /^--(?:clearCache|showConfig|listTests)$/,
    drop: /^(?:-b|-u|--(?:no-)?(?:bail|ci|watch|watchAll|watch-all|updateSnapshot|update-snapshot))$/,
    valued: /^--testResultsProcessor$/,
    add: () => ["--bail=0", "--ci", "--watchAll=false", `--testResultsProcessor=${own("jest.cjs")}`],
  },
  vitest: {
    entry: /^vitest\/vitest\.mjs$/,
    idle: /^(?:bench|list|init)$/,
    drop: /^(?:-u|-w|--(?:no-)?(?:bail|run|watch|update|ui))$/,
    add: (words) => [
      "--run",
      "--bail=0",
      ...(words.some((word) => word.startsWith("--reporter")) ? [] : ["--reporter=default"]),
      `--reporter=${asPackage("vitest.mjs")}`,
    ],
  },
  mocha: {
    entry: /^mocha\/bin\/_?mocha(?:\.js)?$/,
    drop: /^(?:-b|-w|--(?:no-)?(?:bail|watch))$/,
    add: () => ["--no-bail", "--no-watch", "--require", own("mocha.cjs")],
  },
  eslint: {
    entry: /^eslint\/bin\/eslint\.js$/,
    idle: /^--(?:print-config|env-info)$/,
    drop: /^--(?:fix|fix-dry-run|suppress-all|prune-suppressions)$/,
    valued: /^(?:-f|--format|--fix-type|--suppress-rule)$/,
    add: () => ["--format", own("eslint.cjs")],
  },
  // Its errors are read from its output.
  tsc: { entry: /^typescript\/bin\/tsc$/, drop: /^(?:-w|--watch)$/ },
  // Test runners that give no report.
  other: { entry: /^(?:ava|tap|tape|uvu|jasmine|qunit|karma|cypress|playwright|@playwright\/test)\// },
};

function adjusted(tool, words) {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const kept = [];
  for (let at = 0; at < end; at += 1) {
    const [name, value] = words[at].split("=");
    const valued = tool.valued?.test(name);
    if (!valued && !tool.drop?.test(name)) kept.push(words[at]);
    else if (value === undefined && (valued || /^(?:\d+|true|false)$/.test(words[at + 1]))) at += 1;
  }
  return [...kept, ...(tool.add?.(kept) ?? []), ...words.slice(end)];
}

function prepare() {
  const { given, save } = require("./report.cjs");
  const [, program = "", ...words] = process.argv;
  const [, ...inside] = existsSync(program) ? realpathSync(program).split("/node_modules/") : [];
  const [name, tool] = Object.entries(TOOLS).find(([, { entry }]) => entry.test(inside.at(-1))) ?? [];
  if (!tool && !process.env.NODE_TEST_CONTEXT) return;

  // From here down, whatever starts is started by the project's tests and is their business.
  const rest = (process.env.NODE_OPTIONS ?? "").replace(given.options, "").trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
  if (!tool || words.some((word) => /^--(?:version|help)$/.test(word) || tool.idle?.test(word))) return;

  process.argv.splice(2, Infinity, ...adjusted(tool, words));
  if (tool.add) {
    // Mocha may hand the work to a second process.
    process.env.PODIUM_NODE = JSON.stringify(Object.assign(given, { start: process.pid }));
    save(name, { complete: false });
  }
}

if (process.env.PODIUM_NODE && require("worker_threads").isMainThread) prepare();
