//! The dependence test accepts the usual safe loops, and never one that brute force shows to be unsafe.

use crate::support::*;
use hopscotch::Options;

const PRELUDE: &str = "n = sum(matrix(4, 1, 1)); m = sum(matrix(3, 1, 1)); R = matrix(0, 400, 400)\n";

fn is_accepted(body: &str) -> bool {
    let (options, host) = (Options::default(), TestHost::default());
    let compilation = hopscotch::compile("main.dml", &format!("{PRELUDE}{body}\nprint(sum(R))"), &options, &host);
    let errors: Vec<_> = compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).collect();
    assert!(errors.iter().all(|error| error.message.contains("depend on each other")), "{body}: {errors:?}");
    errors.is_empty()
}

#[test]
fn safe_loops_are_accepted() {
    for body in [
        "parfor (i in 1:n) R[i, ] = R[i, ] + nrow(R)",
        "parfor (i in 1:n) R[(i - 1) * m + 1:i * m, 1] = matrix(i, m, 1)",
        "parfor (i in 1:n) { first = (i - 1) * m + 1; last = min(i * m, 11); R[first:last, ] = R[first:last, ] + 1 }",
        "parfor (i in seq(1, 20, m)) R[i:i + m - 1, 1] = matrix(i, m, 1)",
        "parfor (i in 1:n) { R[2 * i, 1] = 1; R[2 * i + 3, 1] = 2 }",
        "parfor (i in seq(1, 20, 2)) R[i, 1] = R[i + 3, 1]",
        "parfor (i in 1:n) R[i, 1] = R[i + 1, 2]",
        "parfor (i in 1:n) R[i, 1] = R[n + i, 1]",
        "parfor (i in 1:10) R[i, 1] = R[21 - i, 1]",
        "parfor (i in n:1) R[n + 1 - i, 1] = i",
        "parfor (i in 1:n) for (j in 1:m) R[(i - 1) * m + j, 1] = j",
        "parfor (i in 1:n) for (j in 1:m) R[(j - 1) * n + i, 1] = j",
        "parfor (i in 1:5) parfor (j in 1:3) R[5 * j + i, 1] = j",
        "parfor (i in 1:(n - 1)) for (j in (i + 1):n) { R[i, j] = 1; R[j, i] = 2 }",
        "parfor (i in 2:n) R[i, ] = R[1, ] * i",
        "t = 0\nparfor (i in 1:n) { t = i * 2; R[t, 1] = t }",
    ] {
        assert!(is_accepted(body), "{body}");
        let [parallel, sequential] =
            [body, &body.replace("parfor", "for")].map(|body| run(&format!("{PRELUDE}{body}\nprint(sum(cumsum(R)))")));
        assert_eq!(parallel.output(), sequential.output(), "{body}");
    }
}

#[test]
fn unsafe_loops_are_refused() {
    for body in [
        "parfor (i in 1:n) R[i / 2 + 1, 1] = i",
        "parfor (i in seq(1, 3, 0.5)) R[i, 1] = i",
        "parfor (i in 1:n) R[i * m, 1] = R[i, 1]",
        "parfor (i in 1:n) R[(i - 1) * m + 1:i * m + 1, 1] = matrix(i, m + 1, 1)",
        "parfor (i in 1:n) { k = i; if (i > 2) k = 1; R[k, 1] = i }",
        "parfor (i in 1:n) { k = i; while (k > 1) k = k - 1; R[k, 1] = i }",
        "parfor (i in 1:n) { for (i in 1:2) {} R[i, 1] = 1 }",
        "parfor (i in 1:n) { T = R; R[i, 1] = sum(T) }",
        "parfor (i in 1:n) { R[i, 1] = 1; R += 1 }",
        "parfor (i in 1:n) { R += 1; print(sum(R)) }",
        "parfor (i in 1:n) for (j in 1:n) { R[i, j] = 1; R[j, i] = 2 }",
        "parfor (i in 1:n) R[i + as.scalar(sample(3, 1)), 1] = 1",
        "parfor (i in 1:n) R[min(i, 2), 1] = i",
        "parfor (i in 1:n) R[i + 1e17 - 1e17 + 1, 1] = i",
    ] {
        assert!(!is_accepted(body), "{body}");
    }
}

/// `a*i + b*j + c`, with each coefficient written as a number or through `n` and `m`.
struct Affine([i64; 3], String);

fn affine(dice: &mut Dice) -> Affine {
    let terms = [
        ("0", 0),
        ("0", 0),
        ("1", 1),
        ("1", 1),
        ("2", 2),
        ("3", 3),
        ("-1", -1),
        ("-2", -2),
        ("m", 3),
        ("n", 4),
        ("6", 6),
    ];
    let [a, b, c] = [(); 3].map(|()| dice.pick(&terms));
    Affine([a.1, b.1, c.1 + 100], format!("{} * i + {} * j + {} + 100", a.0, b.0, c.0))
}

#[test]
fn no_random_affine_loop_is_wrongly_accepted() {
    let (mut dice, mut accepted, mut safe) = (Dice(5), 0, 0);
    for _ in 0..4000 {
        let (outer, is): (&str, Vec<i64>) = dice.pick(&[
            ("1:4", vec![1, 2, 3, 4]),
            ("1:n", vec![1, 2, 3, 4]),
            ("3:1", vec![3, 2, 1]),
            ("seq(1, 7, 2)", vec![1, 3, 5, 7]),
            ("seq(2, 8, m)", vec![2, 5, 8]),
        ]);
        let (inner, js): (&str, fn(i64) -> Vec<i64>) = dice.pick(&[
            ("1:1", (|_| vec![1]) as fn(i64) -> Vec<i64>),
            ("1:3", |_| vec![1, 2, 3]),
            ("1:m", |_| vec![1, 2, 3]),
            ("i:(i + 1)", |i| vec![i, i + 1]),
            ("1:i", |i| (1..=i).collect()),
        ]);
        let written = [affine(&mut dice), affine(&mut dice)];
        let read =
            written.each_ref().map(|own| if dice.one_in(2) { Affine(own.0, own.1.clone()) } else { affine(&mut dice) });
        let (extra_text, extra) = dice.pick(&[("0", 0), ("0", 0), ("1", 1), ("m - 1", 2)]);
        let subscripts = |[rows, cols]: &[Affine; 2]| format!("{0}:{0} + {extra_text}, {1}", rows.1, cols.1);
        let body = format!(
            "parfor (i in {outer}) for (j in {inner}) R[{}] = R[{}] + 1",
            subscripts(&written),
            subscripts(&read)
        );
        let cells = |axes: &[Affine; 2], i: i64| -> Vec<[i64; 2]> {
            let corners = js(i).into_iter().map(|j| axes.each_ref().map(|Affine([a, b, c], _)| a * i + b * j + c));
            corners.flat_map(|[row, col]| (0..=extra).map(move |down| [row + down, col])).collect()
        };
        let clashes = |&i: &i64| {
            is.iter().filter(|&&other| other != i).any(|&other| {
                [&written, &read]
                    .iter()
                    .any(|axes| cells(axes, other).iter().any(|cell| cells(&written, i).contains(cell)))
            })
        };
        let (is_safe, passes) = (!is.iter().any(clashes), is_accepted(&body));
        assert!(is_safe || !passes, "{body}");
        (accepted, safe) = (accepted + usize::from(passes), safe + usize::from(is_safe));
    }
    assert!(accepted * 3 > safe && safe > 1000, "{accepted} accepted of {safe} safe loops");
}
