// A reporter for Vitest.
import report from "./report.cjs";

const { describe, save, testCase } = report;

const OUTCOMES = { pass: "passed", fail: "failed" };
const isUnfinished = ({ mode, result }) => mode === "run" && !["pass", "fail", "skip", "todo"].includes(result?.state);

export default class {
  onInit(vitest) {
    this.vitest = vitest;
    // No option says this in every version.
    vitest.config.snapshotOptions.updateSnapshot = "none";
    // Or an old failure would keep the thresholds from being checked.
    vitest.config.coverage.reportOnFailure = true;
  }

  // Vitest 3 and later.
  onTestRunEnd(_files, errors, reason) {
    this.interrupted = reason === "interrupted";
    this.onFinished(_files, errors);
  }

  onFinished(_files, errors = []) {
    const cases = [];
    let complete = !this.interrupted;
    const visit = (file, task, names, doomed) => {
      const { state, errors = [], retryCount } = task.result ?? {};
      const details = { errors: errors.map(describe), retried: retryCount > 0 };
      if (isUnfinished(task) && !doomed) complete = false;
      if (task.tasks) {
        const broken = state === "fail" && errors.length > 0;
        if (broken) cases.push(testCase(file, names, "failed", details));
        for (const inner of task.tasks) visit(file, inner, [...names, inner.name], doomed || broken);
      } else {
        const outcome = task.fails && state === "pass" ? "skipped" : (OUTCOMES[state] ?? "skipped");
        cases.push(testCase(file, names, outcome, details));
      }
    };
    for (const file of this.vitest.state.getFiles()) visit(file.filepath, file, [], false);
    for (const error of errors) {
      cases.push(testCase(error?.VITEST_TEST_PATH, ["unhandled error"], "failed", { errors: [describe(error)] }));
    }
    save("vitest", { cases, complete });
  }
}
