//! Hints for people who bring the functions of R, or of SystemML, which SystemDS used to be called.

#[rustfmt::skip]
const FUNCTIONS: &[(&[&str], &str)] = &[
    (&["paste", "paste0"], "join strings with `+`, as in `\"n = \" + n`"),
    (&["cat", "sprintf", "printf", "message"], "`print` takes a format, as in `print(\"%.2f\", x)`"),
    (&["c"], "make a column with `matrix(\"1 2 3\", rows=3, cols=1)`, or join matrices with `rbind` and `cbind`"),
    (&["dim"], "use `nrow(X)` and `ncol(X)`"),
    (&["head"], "take the first rows with `X[1:6, ]`"),
    (&["names"], "use `colnames(F)`"),
    (&["rep", "numeric"], "repeat a value with `matrix(value, rows=n, cols=1)`"),
    (&["runif"], "use `rand(rows=n, cols=1, min=0, max=1)`"),
    (&["rnorm"], "use `rand(rows=n, cols=1, pdf=\"normal\")`"),
    (&["sort"], "use `order(target=X, by=1)`, which gives the sorted rows"),
    (&["which", "subset"], "keep the rows where a column holds with `removeEmpty(target=X, margin=\"rows\", select=test)`"),
    (&["apply", "sapply", "lapply"], "use an aggregate such as `rowSums` or `colMeans`, or a `for` loop"),
    (&["crossprod"], "write `t(A) %*% B`"),
    (&["chol"], "use `cholesky`, which gives the lower triangle"),
    (&["library", "require"], "library functions need no loading; for a file of your own, use `source(\"file.dml\") as name`"),
    (&["transform"], "read a frame, and encode it with `[X, meta] = transformencode(target=F, spec=spec)`; `transformapply` repeats that"),
    (&["castAsScalar"], "use `as.scalar`"),
];

pub fn hint_for_function(name: &str) -> Option<String> {
    FUNCTIONS.iter().find(|(names, _)| names.contains(&name)).map(|(_, hint)| hint.to_string())
}
