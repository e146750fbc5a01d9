// Mocha takes one reporter only, so this listens to its runner and leaves the project's reporter on.
const { realpathSync } = require("fs");
const { describe, save, testCase } = require("./report.cjs");

function neverBail(suite) {
  suite.bail(false);
  suite.suites.forEach(neverBail);
}

function listen(runner) {
  const cases = [];
  const record = (outcome) => (test, error) => {
    // A hook's title names the test that it ran for, which changes as tests are added.
    const steady = (name) => (test.type === "hook" ? name.replace(/( hook.*?) for ".*/s, "$1") : name);
    const names = test.titlePath().map(steady);
    const details = { errors: [describe(error)], retried: test.currentRetry?.() > 0 };
    cases.push(testCase(test.file ?? test.parent?.file, names, outcome, details));
  };
  neverBail(runner.suite);
  runner.on("pass", record("passed")).on("fail", record("failed")).on("pending", record("skipped"));
  runner.on("end", () => save("mocha", { cases, complete: !runner._abort }));
}

// With --parallel the workers load this too, and send their events to the main runner.
if (!process.env.MOCHA_WORKER_ID) {
  const folder = realpathSync(process.argv[1]).replace(/(.*\/node_modules\/mocha)\/.*/s, "$1");
  const { prototype } = require(folder).Runner;
  const { emit } = prototype;
  prototype.emit = function (event, ...rest) {
    if (event === "start") {
      // Any later runner belongs to a test.
      prototype.emit = emit;
      listen(this);
    }
    return emit.call(this, event, ...rest);
  };
}
