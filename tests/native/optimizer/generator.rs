//! Writes well-typed random programs, from templates.
//!
//! Values stay small whole numbers and halves, so that every order of summing is exact and outputs
//! can be compared as text. In a template:
//!
//! - `{rc}` is a matrix expression and `{!rc}` a matrix variable, where each letter stands for a size: `r` and `c`
//!   are those wanted, `j` and `k` any, `1` one, `0` none. `<r>` is that size as a number.
//! - `{s}` is a scalar expression, `{?}` a condition, `{n}` a small number, `{B}` some statements.
//! - `«times:a·*·b»` is `(a * b)`, at which the zero rule can be watched for.

use crate::support::Dice;

/// Their results are no larger than their operands, or hardly.
const MODEST_MATRICES: &[&str] = &[
    "({rc} + {rc})",
    "({rc} - {r1})",
    "({rc} + {1c})",
    "({s} - {rc})",
    "({rc} + 0)",
    "(1 * {rc})",
    "(-(-{rc}))",
    "t({cr})",
    "t(t({rc}))",
    "rev({rc})",
    "abs({rc})",
    "({rc} > {rc})",
    "({rc} == {n})",
    "max({rc}, {n})",
    "ifelse({?}, {rc}, {rc})",
    "replace(target={rc}, pattern=NaN, replacement={n})",
    "«times:{rc}·*·matrix(1, <r>, <c>)»",
    "({rc} + matrix({n}, <r>, 1))",
    "(matrix(0, <r>, <c>) + {rc})",
    "leftOf(cbind(cbind({rc}, {rk}), {r0}, {rj}), <c>)",
    "rowsOf(rbind({kc}, rbind({0c}, {rc})), <k>, <r>)",
    "matrix({cr}, <r>, <c>)",
    "outer({r1}, t(seq(1, <c>)), \"==\")",
];

const GROWING_MATRICES: &[&str] = &[
    "«times:{rc}·*·{rc}»",
    "«times:{rc}·*·{r1}»",
    "«scaled:{rc}·*·{s}»",
    "({rc} ^ 2)",
    "«product:{rk}·%*%·{kc}»",
    "«product:«product:{rk}·%*%·{kj}»·%*%·{jc}»",
    "«product:{rk}·%*%·«product:{kj}·%*%·«product:{j1}·%*%·{1c}»»»",
    "«product:t({kr})·%*%·{kc}»",
    "«product:{rk}·%*%·t({ck})»",
    "({r0} %*% {0c})",
    "«product:{rk}·%*%·matrix(0, <k>, <c>)»",
    "«product:diag({r1})·%*%·{rc}»",
    "«product:{rc}·%*%·diag({c1})»",
    "rowsOf(«product:rbind({rk}, {jk})·%*%·{kc}», 0, <r>)",
    "«product:table(seq(1, <r>), ceil(rand(rows=<r>, cols=1, min=0.01, max=<k>, seed=3)), <r>, <k>)·%*%·{kc}»",
    "«times:rand(rows=<r>, cols=<c>, min=2, max=2, sparsity=0.1, seed=4)·*·({rc} - «product:{rk}·%*%·t({ck})») ^ 2»",
    "floor(«ratio:rand(rows=<r>, cols=<c>, min=50, max=50, sparsity=0.1, seed=5)·/·«product:(abs({rk}) + 1)·%*%·t(abs({ck}) + 1)»»)",
    "({rc} + rowSums(«product:{rk}·%*%·{kj}»))",
    "({rc} + colSums(«product:{jk}·%*%·{kc}»))",
    "({rc} + rowSums(t({kr})))",
    "({rc} + colMaxs(t({ck})))",
    "({rc} + colSums({kc} * 0.5))",
    "({rc} + rowSums({r0}))",
    "({rc} + diag(«product:{rk}·%*%·{kr}»))",
    "({rc} + «product:t({!kr})·%*%·«product:{!kr}·%*%·{r1}»»)",
    "({rc} + «product:t({!kr})·%*%·«times:{k1}·*·«product:{!kr}·%*%·{r1}»»»)",
    "«product:«product:t({!kr})·%*%·{!kr}»·%*%·{rc}»",
    "({rc} + sum(«product:t(G)·%*%·G»))",
    "cumsum({rc})",
    "«product:(-{rk})·%*%·({kc} * 2)»",
    "({rc} + «product:t({!kr})·%*%·({k1} - abs(«product:{!kr}·%*%·{r1}») * 2)»)",
];

const SCALARS: &[&str] = &[
    "({s} + {s})",
    "({s} * {n})",
    "sum({jk})",
    "sum({0k})",
    "sum(t({jk}))",
    "max(t({jk}))",
    "min(rowMins({jk}))",
    "sum(colSums({jk}))",
    "sum(-{jk})",
    "sum({jk} * -2)",
    "sum({jk} / 2)",
    "sum({jk} ^ 2)",
    "sum(«times:{jk}·*·{jk}»)",
    "sum(«times:{jk}·*·{j1}»)",
    "sum(«product:{jk}·%*%·{kr}»)",
    "trace(«product:{jk}·%*%·{kj}»)",
    "as.scalar({!jk}[<j>, 1])",
    "cellOf(«product:{jk}·%*%·{kr}», 1, <r>)",
    "sum(G)",
    "nrow(G)",
    "ncol({jk})",
];

const CONDITIONS: &[&str] =
    &["({s} > {s})", "({s} != {n})", "TRUE", "(1 > 2)", "(<j> > <k>)", "(nrow(G) > 2)", "(!{?} | {?})"];

const SIMPLE_STATEMENTS: &[&str] = &[
    "{!rc} = floor({rc}) %% 7",
    "{!rc} = floor({rc} + {rc}) %% 5 - 2",
    "{!rc} = {!rc} * -1",
    "alias = {!rc}\n{!rc}[1, <c>] = {n}\n{!rc} = floor({rc} - alias) %% 7",
    "{!rc}[<r>, ] = floor({1c}) %% 7",
    "x = floor({s}) %% 7",
    "y = {n}",
    "x = y",
    "print({s})",
    "print(toString({rc}))",
    "unused = {rc}",
    "print(sum({!rc} ^ 2) + max({!rc} ^ 2))",
    "G = rbind(G, floor({1b}) %% 3)",
    "G = removeEmpty(target=G > 1, margin=\"rows\", empty.return=FALSE)",
    "kept = removeEmpty(target={rc} > 0, margin=\"rows\")\nprint(sum(t(kept) %*% kept + 1))",
    "print(as.scalar(rand(rows=1, cols=1)) - as.scalar(rand(rows=1, cols=1)))",
    "rows = matrix(0, <r>, <c>)\nparfor (p in 1:<r>) rows[p, ] = {!rc}[p, ] + colSums({!kc} * 2) + p\n{!rc} = rows %% 7",
];

const COMPOUND_STATEMENTS: &[&str] = &[
    "if ({?}) {B}",
    "if ({?}) {B} else {B}",
    "for (i in 1:3) {B}",
    "for (i in seq(1, {n} %% 3, 1)) {B}",
    "for (i in 2:1) {\nx = i\nif (i == 1) {B} else {B}\n}",
    "w<d> = 0\nwhile (w<d> < 2 & {?}) {\nw<d> = w<d> + 1\nif (TRUE) {B}\n}",
];

const PARALLEL_STATEMENTS: &[&str] = &[
    "‹task t› {B}",
    "‹task t› {B}",
    "‹task t› {B}",
    "rows = {!rc}\nparfor (p in 1:<r>) {\nrows[p, 1] = p\nif (p > 1) rows[p, ] = rows[p, ] + colSums({!kc} * p)\nprint(sum(rand(rows=1, cols=1)))\n}\n{!rc} = rows %% 7",
    "rows = {!rc}\nparfor (p in 1:<r>, par=3) parfor (q in 1:<c>) ‹task t› {\nrows[p, q] = as.scalar(rows[p, q]) + p * q + x\n}\n{!rc} = rows %% 7",
    "rows = {!rc}\nparfor (p in 1:5, par=8) rows += floor({rc} + p) %% 7\n{!rc} = rows %% 7",
    "write(x, \"x\")",
    "print(read(\"x\", data_type=\"scalar\"))",
];

/// `<f>` is a function.
const CALLS: &[&str] = &[
    "[{!rc}, x] = <f>({rc}, {r1}, {s}, depth - 2)",
    "[{!rc}, dropped] = <f>(y={n}, V={r1}, depth=depth - 1, P={rc})",
    "[{!rc}, dropped] = <f>(V={r1}, P={!rc})",
    "[unused, x] = <f>({jk}, {j1}, 2, 0)",
    "{!rc} = <f>_only({rc}, {r1})",
    "print(sum(<f>_only({!rc}, {!r1})) + sum(<f>_only({!rc}, {!r1})))",
    "{!rc} = eval(\"<f>\", list(floor({rc}) %% 7, {r1}, 1, 0))",
    "{!rc} = eval(ifelse({?}, \"<f>_only\", \"<f>\"), list(P={!rc}, V={r1}))",
];

/// DML indexes only variables.
const SLICERS: &str = "
leftOf = function(Matrix[Double] A, Integer n) return (Matrix[Double] B) { B = A[, 1:n] }
rowsOf = function(Matrix[Double] A, Integer skipped, Integer n) return (Matrix[Double] B) { B = A[skipped + 1:skipped + n, ] }
cellOf = function(Matrix[Double] A, Integer i, Integer j) return (Double x) { x = as.scalar(A[i, j]) }
";

const WATCHERS: &str = r#"
watch = function(Matrix[Double] A, Matrix[Double] B) {
  if (sum(A == 0) > 0 & sum(is.nan(B)) > 0 | sum(B == 0) > 0 & sum(is.nan(A)) > 0) stop("the zero rule")
}
times = function(Matrix[Double] A, Matrix[Double] B) return (Matrix[Double] C) { watch(A, B); C = A * B }
ratio = function(Matrix[Double] A, Matrix[Double] B) return (Matrix[Double] C) { watch(A, B); C = A / B }
product = function(Matrix[Double] A, Matrix[Double] B) return (Matrix[Double] C) { watch(A, B); C = A %*% B }
scaled = function(Matrix[Double] A, Double b) return (Matrix[Double] C) { watch(A, as.matrix(b)); C = A * b }
"#;

pub struct Program(String);

impl Program {
    pub fn new(seed: u64, is_parallel: bool) -> Program {
        let mut dice = Dice(seed.wrapping_mul(0x2545_F491_4F6C_DD1D));
        let (has_nan, functions) = (dice.one_in(4), dice.below(4));
        let mut writer = Writer { dice, has_nan, is_parallel, callable: 0, variables: Vec::new(), nesting: 0 };
        let functions: String = (0..functions).map(|id| writer.function(id, functions)).collect();
        let text = functions + &writer.main();
        let used: String = SLICERS
            .split_inclusive('\n')
            .filter(|line| line.split_once(' ').is_some_and(|(name, _)| text.contains(name)))
            .collect();
        Program(used + &text)
    }

    pub fn text(&self) -> String {
        let opened = ["times", "ratio", "product", "scaled"]
            .iter()
            .fold(self.0.clone(), |text, name| text.replace(&format!("«{name}:"), "("));
        opened.replace('»', ")").replace('·', " ").replace(['‹', '›'], "")
    }

    /// Without `task` lines, and with `for` in place of `parfor`.
    pub fn sequential(&self) -> Program {
        let (mut text, mut is_task) = (String::new(), Vec::new());
        for character in self.0.replace("‹task t› {", "‹").replace("parfor", "for").chars() {
            match character {
                '{' | '‹' => is_task.push(character == '‹'),
                '}' if is_task.pop() == Some(true) => continue,
                _ => {}
            }
            text.extend((character != '‹').then_some(character));
        }
        Program(text)
    }

    /// The same program, but it stops where a zero may meet a NaN. `None` if it has no NaN.
    pub fn watching_the_zero_rule(&self) -> Option<String> {
        let called = ["times", "ratio", "product", "scaled"]
            .iter()
            .fold(self.0.clone(), |text, name| text.replace(&format!("«{name}:"), &format!("{name}(")));
        let text = ["·*·", "·/·", "·%*%·"]
            .iter()
            .fold(called.replace('»', ")"), |text, operator| text.replace(operator, ", "));
        text.contains("replacement=NaN").then(|| text + WATCHERS)
    }
}

struct Writer {
    dice: Dice,
    has_nan: bool,
    is_parallel: bool,
    /// The functions before this one may be called.
    callable: usize,
    /// The sizes of the matrix variables that the current function uses. Each pair has one variable.
    variables: Vec<[char; 2]>,
    nesting: usize,
}

impl Writer {
    fn main(&mut self) -> String {
        let sizes: String = "abc".chars().map(|name| format!("{name} = {}\n", self.size())).collect();
        let count = 3 + self.dice.below(5);
        let body: String = (0..count).map(|_| self.statement()).collect();
        let shown: String =
            self.variables.iter().map(|[rows, cols]| format!("print(toString(M{rows}{cols}))\n")).collect();
        format!(
            "{sizes}{}depth = 3\ny = 3\n{}{body}{shown}print(x + y + sum(G))\n",
            if self.is_parallel { "write(a, \"x\")\n" } else { "" },
            self.starting_values()
        )
    }

    /// Sometimes one that only the run reveals.
    fn size(&mut self) -> String {
        let size = self.dice.pick(&[1, 2, 3, 3, 4, 5, 33, 40]);
        if self.dice.one_in(4) { format!("as.integer(sum(seq(1, {size}) > 0))") } else { size.to_string() }
    }

    fn function(&mut self, id: usize, count: usize) -> String {
        let length = self.dice.below(3);
        let mut body: String = (0..length).map(|_| self.statement()).collect();
        // Only a call with less depth may go to this function or a later one.
        if self.dice.one_in(3) {
            let (callee, argument) =
                (id + self.dice.below(count - id), self.dice.pick(&["P", "rowsOf(rbind(P, P), 1, a)", "cbind(P, V)"]));
            body += &format!(
                "if (depth > 0) {{\n[deeper, x] = f{callee}({argument}, V, y + 1, depth - 1)\nP = deeper[, 1:b]\n}}\n"
            );
        } else if id > 0 && self.dice.one_in(3) {
            body += &format!("if (depth > 0) [P, x] = f{}(P=P, V=V, depth=depth - 1)\n", id - 1);
        }
        let result = self.expand("floor(P + V + {ab}) %% 7", 1);
        let (size, starting_values) = (self.size(), self.starting_values());
        self.callable = id + 1;
        format!(
            "f{id} = function(Matrix[Double] P, Matrix[Double] V, Double y = 1, Integer depth = 0) return (Matrix[Double] R, Double x) {{\n\
             a = nrow(P)\nb = ncol(P)\nc = {size}\ny = floor(y) %% 7\n{starting_values}{body}R = {result}\n}}\n\
             f{id}_only = function(Matrix[Double] P, Matrix[Double] V) return (Matrix[Double] R) {{\n[R, x] = f{id}(P, V, 1, 0)\n}}\n"
        )
    }

    fn starting_values(&mut self) -> String {
        let variables = std::mem::take(&mut self.variables);
        let matrices: String = variables
            .into_iter()
            .map(|[rows, cols]| format!("M{rows}{cols} = {}\n", self.new_matrix([rows, cols])))
            .collect();
        format!("x = 2.0\nG = matrix(2, {}, b)\n{matrices}", self.dice.below(3))
    }

    fn new_matrix(&mut self, [rows, cols]: [char; 2]) -> String {
        let (seed, sparsity) = (self.dice.below(99), self.dice.pick(&["1", "1", "0.5", "0.05"]));
        let random = format!("floor(rand(rows={rows}, cols={cols}, min=-3, max=5, sparsity={sparsity}, seed={seed}))");
        match self.dice.below(8) {
            _ if rows == '0' || cols == '0' => format!("matrix(0, {rows}, {cols})"),
            0 => format!("matrix({}, {rows}, {cols})", self.dice.pick(&[0, 1, 2])),
            1 if self.has_nan => format!("replace(target={random}, pattern=2, replacement=NaN)"),
            _ => random,
        }
    }

    fn variable(&mut self, sizes: [char; 2]) -> String {
        self.variables.extend((!self.variables.contains(&sizes)).then_some(sizes));
        format!("M{}{}", sizes[0], sizes[1])
    }

    fn statement(&mut self) -> String {
        let templates = match self.dice.below(4) {
            0 if self.nesting < 2 => COMPOUND_STATEMENTS,
            1 if self.callable > 0 && self.nesting < 2 => CALLS,
            2 if self.is_parallel && self.nesting < 3 => PARALLEL_STATEMENTS,
            _ => SIMPLE_STATEMENTS,
        };
        let (template, depth) = (self.dice.pick(templates), 1 + self.dice.below(2));
        let template = template
            .replace("<d>", &self.nesting.to_string())
            .replace("<f>", &format!("f{}", self.dice.below(self.callable.max(1))));
        let sizes = [self.any_size(), self.any_size()];
        self.fill(&template, sizes, depth) + "\n"
    }

    fn any_size(&mut self) -> char {
        self.dice.pick(&['a', 'a', 'b', 'b', 'c', '1'])
    }

    fn expand(&mut self, template: &str, depth: usize) -> String {
        let sizes = [self.any_size(), self.any_size()];
        self.fill(template, sizes, depth)
    }

    fn fill(&mut self, template: &str, [rows, cols]: [char; 2], depth: usize) -> String {
        let (j, k) = (self.any_size(), self.any_size());
        let size = |letter| {
            [('r', rows), ('c', cols), ('j', j), ('k', k)]
                .iter()
                .find(|own| own.0 == letter)
                .map_or(letter, |own| own.1)
        };
        let template = "rcjk"
            .chars()
            .fold(template.to_string(), |text, letter| text.replace(&format!("<{letter}>"), &size(letter).to_string()));
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap().to_string();
        for piece in pieces {
            let (hole, rest) = piece.split_once('}').filter(|_| !piece.starts_with('\n')).unwrap_or(("", piece));
            text += &match hole.chars().collect::<Vec<_>>()[..] {
                [] => "{".to_string(),
                ['!', rows, cols] => self.variable([size(rows), size(cols)]),
                [rows, cols] => self.matrix([size(rows), size(cols)], depth),
                ['s'] => self.scalar(depth),
                ['n'] => self.dice.pick(&["0", "1", "2", "3.0", "-1"]).to_string(),
                ['?'] if depth == 0 => "(x > 1)".to_string(),
                ['?'] => self.one_of(CONDITIONS, depth),
                _ => self.block(),
            };
            text += rest;
        }
        text
    }

    fn one_of(&mut self, templates: &[&str], depth: usize) -> String {
        let template = self.dice.pick(templates);
        self.expand(template, depth - 1)
    }

    fn block(&mut self) -> String {
        self.nesting += 1;
        let statements: String = (0..1 + self.dice.below(2)).map(|_| self.statement()).collect();
        self.nesting -= 1;
        format!("{{\n{statements}}}")
    }

    fn matrix(&mut self, sizes: [char; 2], depth: usize) -> String {
        let (modest, growing) = (self.dice.pick(MODEST_MATRICES), self.dice.pick(GROWING_MATRICES));
        match self.dice.below(8) {
            0 => self.new_matrix(sizes),
            roll if roll == 1 || depth == 0 || sizes.contains(&'0') => self.variable(sizes),
            2 | 3 => self.fill(modest, sizes, depth - 1),
            _ => format!("({} %% 8)", self.fill(growing, sizes, depth - 1)),
        }
    }

    fn scalar(&mut self, depth: usize) -> String {
        match depth == 0 || self.dice.one_in(4) {
            true => self.dice.pick(&["x", "y", "2", "1.0", "a"]).to_string(),
            false => format!("({} %% 16)", self.one_of(SCALARS, depth)),
        }
    }
}
