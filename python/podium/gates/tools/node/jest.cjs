// A results processor for Jest. Unlike a reporter named on the command line, it leaves the project's reporters on.
const { describe, save, testCase } = require("./report.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };

function casesOf({ testFilePath: file, testResults, testExecError, failureMessage }) {
  const cases = testResults.map((test) => {
    const outcome = test.failing && test.status === "passed" ? "skipped" : (OUTCOMES[test.status] ?? "skipped");
    const details = { errors: test.failureMessages, retried: test.invocations > 1 };
    return testCase(file, [...test.ancestorTitles, test.title], outcome, details);
  });
  if (!testExecError) return cases;
  return [...cases, testCase(file, [], "failed", { errors: [failureMessage || describe(testExecError)] })];
}

module.exports = (results) => {
  const complete = !results.wasInterrupted && results.testResults.length >= results.numTotalTestSuites;
  save("jest", { cases: results.testResults.flatMap(casesOf), complete: complete && !results.runExecError });
  return results;
};
