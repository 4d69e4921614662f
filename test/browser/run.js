// node run.js SCENARIO, in a directory that test/e2e/html_test.c has prepared.
const [scenario] = process.argv.slice(2);

require(`./${scenario}.js`)().catch((error) => {
  console.error(error.stack.slice(0, 3000));
  process.exitCode = 1;
});
