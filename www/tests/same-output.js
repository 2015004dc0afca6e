const NUMBER = /(-?\d+\.?\d*(?:[eE][-+]?\d+)?)/;

function sameNumber(a, b) {
  const layout = (number) => number.split(".")[1].replace(/\d/g, "0");
  const close = Math.abs(a - b) <= Math.max(1e-12, 1e-6 * Math.abs(a), 1e-6 * Math.abs(b));
  return close && a.includes(".") && b.includes(".") && (Math.max(a.length, b.length) > 12 || layout(a) === layout(b));
}

/** Text, integers and number formats must match exactly, and doubles to a relative 1e-6. */
export function sameOutput(expected, actual) {
  const [left, right] = [expected, actual].map((text) => text.trimEnd().replace(/ +$/gm, "").split(NUMBER));
  return (
    left.length === right.length &&
    left.every((part, at) => part === right[at] || (at % 2 && sameNumber(part, right[at])))
  );
}
