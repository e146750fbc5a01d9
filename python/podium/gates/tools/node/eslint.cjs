// A formatter for ESLint.
const { pathOf, save } = require("./report.cjs");

module.exports = (results, context) => {
  const all = results.flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId, fatal, message, line, severity }) => ({
      path: pathOf(filePath),
      code: ruleId ?? (fatal ? "syntax" : "eslint"),
      message,
      line: line ?? 0,
      level: severity === 2 ? "error" : "warning",
    })),
  );
  save("eslint", { diagnostics: all.filter(({ level }) => level === "error" || context?.maxWarningsExceeded) });
  return all.map(({ path, line, level, message, code }) => `${path}:${line}: ${level}: ${message} (${code})`).join("\n");
};
