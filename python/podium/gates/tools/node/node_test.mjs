// A reporter for node:test. Node's own JUnit reporter does not say which file a test is in.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import report from "./report.cjs";

const save = (found) => report.save("node", found);
const pathOf = (file = "") => (file.startsWith("file:") ? fileURLToPath(file) : file);

export default async function* (events) {
  save({ cases: [], complete: false });
  const cases = [];
  const names = [];
  const errors = new Map();
  let complete = true;
  let unfinished = 0;
  for await (const { type, data } of events) {
    const file = pathOf(data.file);
    const isFile = data.nesting === 0 && data.name !== undefined && resolve(data.name) === file;
    if (type === "test:stderr") errors.set(resolve(file), (errors.get(resolve(file)) ?? "") + data.message);
    if (type === "test:enqueue" && !isFile) unfinished += 1;
    if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    if (!isFile) unfinished -= 1;

    const error = data.details?.error;
    // Node also passes a test that failed as expected, and one that `--test-rerun-failures` did not run again.
    const unproven = error ? [] : [data.expectFailure, data.details?.passed_on_attempt];
    const skipped = [data.skip, data.todo, ...unproven].some((mark) => mark !== undefined && mark !== false);
    if (error?.failureType === "subtestsFailed") continue;
    if (data.details?.type === "suite" && !error && !skipped) continue;
    const path = report.pathOf(file);
    const id = isFile ? path : [path, ...names.slice(0, data.nesting), data.name].join("::");
    if (skipped) {
      cases.push({ id, outcome: "skipped" });
    } else if (error) {
      const crash = (errors.get(file) ?? "").replace(/^\s+at .*\n/gm, "").trim();
      const signature = (isFile && crash) || String(error.cause?.message ?? error.message);
      const place = isFile || !data.line ? "" : `\nat ${path}:${data.line}`;
      cases.push({ id, outcome: "failed", message: signature + place, signature });
    } else if (isFile) {
      // Node passes any file that exits with 0 and reports nothing. That is right only for a script of assertions.
      const source = readFileSync(file, "utf8");
      if (!source.includes("node:test")) {
        if (/assert|expect|throw/.test(source)) cases.push({ id, outcome: "passed" });
      } else if (/^\s*(?:await )?(?:test|it)\(/m.test(source)) complete = false;
    } else {
      cases.push({ id, outcome: "passed" });
    }
  }
  save({ cases, complete: complete && (unfinished <= 0 || cases.some((test) => test.outcome === "failed")) });
}
