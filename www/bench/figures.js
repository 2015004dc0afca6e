export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const rounded = (value) => Number(value.toPrecision(3));

const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([key, own]) => [key, change(own, key)]));

/** A table of numbers. */
export const show = (table) => console.table(mapValues(table, (row) => mapValues(row, rounded)));

export function showWithMeans(table) {
  const rows = Object.values(table);
  const mean = (_, column) => Math.exp(rows.reduce((sum, row) => sum + Math.log(row[column]), 0) / rows.length);
  show({ ...table, "geometric mean": mapValues(rows[0], mean) });
}
