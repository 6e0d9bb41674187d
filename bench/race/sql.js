// node sql.js clickhouse|duckdb [SQL]
//
// Runs one SQL text and prints the seconds that it took. Loading the engine is
// left out, which favours the rival. Without SQL, prints the engine's version.
const [engine, sql] = process.argv.slice(2);

async function open() {
  if (engine === "clickhouse") {
    const { query } = require("chdb");
    const version = query("select version()", "TSV").trim();
    return { version, run: (text) => query(text, "CSV") };
  }
  const { DuckDBInstance, version } = require("@duckdb/node-api");
  const connection = await (await DuckDBInstance.create(":memory:")).connect();
  return { version: version().replace(/^v/, ""), run: (text) => connection.run(text) };
}

open()
  .then(async ({ version, run }) => {
    if (!sql) return console.log(version);
    const start = performance.now();
    await run(sql);
    console.log((performance.now() - start) / 1000);
  })
  .catch((error) => {
    console.error(error.message);
    process.exit(1);
  });
