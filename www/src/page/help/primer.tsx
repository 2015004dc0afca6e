// DML in a few minutes, for someone who knows another language.

import type { JSX } from "preact";
import type { Engine } from "../../engine/hopscotch.js";
import { KEYBOARD_SCROLLING, Prose } from "../format.js";
import { Example } from "./example.js";

const LESSONS = [
  {
    title: "Scalars and matrices",
    text: "A value is a scalar, a matrix of numbers, a frame or a list. A vector is a matrix of one column. Rows and columns count from 1, and a range includes both its ends. `print` takes a scalar, so a matrix goes through `toString`.",
    script: `X = matrix("1 2 3 4 5 6", rows=2, cols=3)
print(toString(X[, 2:3]))
print("one cell is a 1 x 1 matrix, until as.scalar: " + as.scalar(X[2, 3]))`,
  },
  {
    title: "Whole matrices at once",
    text: "`*` works cell by cell, and `%*%` is the matrix product. A row or a column on the right of an operator is repeated to fit. This is far faster than a loop over cells.",
    script: `X = rand(rows=100, cols=3, seed=1)
centred = X - colMeans(X)
print(toString(t(centred) %*% centred / (nrow(X) - 1)))`,
  },
  {
    title: "Functions and loops",
    text: "A function names its results, and sees no variable from outside. There is no `break`, and no `return` statement. `parfor` is a `for` whose iterations run side by side: the compiler checks that they are independent.",
    script: `spread = function(Matrix[Double] X) return (Double low, Double high) {
  low = min(X)
  high = max(X)
}
widths = matrix(0, rows=4, cols=1)
parfor (i in 1:4) {
  [low, high] = spread(seq(1, 10 * i))
  widths[i, 1] = high - low
}
print(toString(widths))`,
  },
  {
    title: "Data and models",
    text: "Drop a table on the page, and its preview writes the `read` line for you. A table with text is a frame, which `transformencode` turns into a matrix. The library's functions, such as `lm` and `kmeans`, need no import. `$name` is an argument, which you give under Arguments.",
    script: `n = ifdef($n, 200)
X = rand(rows=n, cols=2, seed=1)
y = 3 * X[, 1] - 2 * X[, 2]
print(toString(lm(X=X, y=y, verbose=FALSE)))`,
  },
];

const PHRASES = [
  ["Zeros", "matrix(0, 3, 2)", "matrix(0, 3, 2)", "np.zeros((3, 2))"],
  ["1 to n", "seq(1, n)", "1:n", "np.arange(1, n + 1)"],
  ["Size", "nrow(X), ncol(X)", "dim(X)", "X.shape"],
  ["The first row", "X[1, ]", "X[1, ]", "X[0, :]"],
  ["One number", "as.scalar(X[i, j])", "X[i, j]", "X[i - 1, j - 1]"],
  ["Rows where y > 0", 'removeEmpty(target=X, margin="rows", select=y > 0)', "X[y > 0, ]", "X[y > 0]"],
  ["Product, transposed", "t(X) %*% X", "t(X) %*% X", "X.T @ X"],
  ["Column means", "colMeans(X)", "colMeans(X)", "X.mean(axis=0)"],
  ["Side by side", "cbind(X, Y)", "cbind(X, Y)", "np.hstack([X, Y])"],
  ["Sort by column 2", "order(target=X, by=2)", "X[order(X[, 2]), ]", "X[X[:, 1].argsort()]"],
  ["Solve", "solve(A, b)", "solve(A, b)", "np.linalg.solve(A, b)"],
  ["Missing to 0", "replace(target=X, pattern=NaN, replacement=0)", "X[is.na(X)] <- 0", "np.nan_to_num(X)"],
  ["Join text", '"n = " + n', 'paste("n =", n)', 'f"n = {n}"'],
  ["And, or", "a & b, a | b", "a && b, a || b", "a & b, a | b"],
];

const KEYS = [
  ["Ctrl+Enter", "Run"],
  ["Tab", "Take a completion, or indent. After Escape, it leaves the editor"],
  ["F12, or Ctrl+click", "Go to the definition"],
  ["Shift+F12", "Find the uses of a name"],
  ["F2", "Rename it in all scripts"],
];

function Table({ heads, rows, isCode }: { heads: string[]; rows: string[][]; isCode?: boolean }): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          {heads.map((head) => (
            <th key={head}>{head}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row}>
            {heads.map((head, at) => (
              <td key={head}>{isCode && at > 0 ? <code>{row[at]}</code> : row[at]}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Primer({ engine }: { engine?: Engine }): JSX.Element {
  return (
    <div class="scroll" {...KEYBOARD_SCROLLING}>
      {LESSONS.map(({ title, text, script }) => [
        <h3 key="title">{title}</h3>,
        <p key="text">
          <Prose text={text} />
        </p>,
        <Example key={title} engine={engine} script={script} />,
      ])}
      <h3>If you know R or NumPy</h3>
      <Table heads={["What", "DML", "R", "NumPy"]} rows={PHRASES} isCode />
      <h3>Keys</h3>
      <Table heads={["Press", "To"]} rows={KEYS} />
    </div>
  );
}
