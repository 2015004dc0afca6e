//! Reading and writing: files as people save them, files that do not fit, and round trips.

use crate::support::*;
use hopscotch::Options;

const CLEAN: &str = "größe,weight\n1.5,80\n2,58.5\n3,66\n";

fn read(bytes: impl Into<Vec<u8>>, arguments: &str) -> Ran {
    TestHost::default().with_file("f", bytes).run(
        &format!("print(toString(read(\"f\", {arguments})))"),
        &Options::default(),
        2,
    )
}

#[test]
fn a_csv_file_reads_alike_however_it_was_saved() {
    let variants = [
        (CLEAN.replace('\n', "\r\n"), ""),
        (CLEAN.replace('\n', "\r"), ""),
        (format!("\u{feff}{CLEAN}"), ""),
        (CLEAN.trim_end().to_string(), ""),
        (CLEAN.replace(',', " , "), ""),
        (CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\", \""))).collect(), ""),
        (format!("\n{}\n \n", CLEAN.replace('\n', "\n\n")), ""),
        (CLEAN.replace("80\n", "80\n,\n") + ",\n,\n", ""),
        (format!("sep=;\n{}", CLEAN.replace(',', ";")), ""),
        (CLEAN.replace(',', "\t"), ", sep=\"\\t\""),
        (CLEAN.replace(',', "::"), ", sep=\"::\""),
        (CLEAN.replace(',', ";").replace('.', ","), ", sep=\";\", dec=\",\""),
        (format!("Survey 2024,\n\n{CLEAN}"), ", skip=2"),
    ];
    for data_type in ["matrix", "frame"] {
        let arguments = format!("format=\"csv\", header=TRUE, data_type=\"{data_type}\"");
        let clean = read(CLEAN, &arguments);
        assert!(clean.output().contains("58.5") && clean.messages().is_empty());
        variants.iter().for_each(|(text, more)| {
            assert_eq!(read(text.as_str(), &format!("{arguments}{more}")).output(), clean.output(), "{text:?}")
        });
    }
}

#[test]
fn a_misfit_names_the_line_the_cause_and_the_fix() {
    let semicolons = CLEAN.replace(',', ";");
    let (matrix, frame) = ("format=\"csv\", header=TRUE", "format=\"csv\", header=TRUE, data_type=\"frame\"");
    let cases: Vec<(Vec<u8>, &str)> = vec![
        (semicolons.clone().into(), matrix),
        (semicolons.clone().into(), frame),
        (semicolons.replace('.', ",").into(), matrix),
        (semicolons.replace('.', ",").into(), frame),
        (semicolons.replace('.', ",").into(), "format=\"csv\", header=TRUE, sep=\";\""),
        (CLEAN.replace(',', "\t").into(), matrix),
        (CLEAN.into(), "format=\"csv\""),
        (CLEAN.into(), "format=\"csv\", data_type=\"frame\""),
        (format!("Survey\n{CLEAN}").into(), matrix),
        (format!("Survey,\n\n{CLEAN}").into(), frame),
        (CLEAN.replace("2,58.5", "2").into(), matrix),
        (CLEAN.replace("2,58.5", "2,58.5,1").into(), frame),
        (CLEAN.replace("58.5", "n/a").into(), matrix),
        (CLEAN.replace("58.5", "").into(), matrix),
        (CLEAN.replace("58.5", "\"58.5").into(), frame),
        (CLEAN.into(), "format=\"csv\", header=TRUE, rows=5, cols=2"),
        (CLEAN.into(), "header=TRUE"),
        (CLEAN.into(), "format=\"binary\""),
        (CLEAN.into(), "format=\"mm\""),
        (CLEAN.into(), "format=\"text\", rows=3, cols=2"),
        (CLEAN.into(), "format=\"hdf5\""),
        (b"gr\xf6\xdfe\n1\n".to_vec(), frame),
        ("".into(), matrix),
        ("1 1 2\n1 1 3\n".into(), "format=\"text\", rows=2, cols=2"),
        ("1 1 2\n0 1 3\n".into(), "format=\"text\", rows=2, cols=2"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n".into(), "format=\"mm\""),
        ("1 1:2\n0 2=3\n".into(), "format=\"libsvm\""),
    ];
    let report = |(bytes, arguments): &(Vec<u8>, &str)| {
        format!(
            "{:?} with {arguments}\n{}\n",
            String::from_utf8_lossy(bytes),
            read(bytes.clone(), arguments).messages()
        )
    };
    insta::assert_snapshot!(cases.iter().map(report).collect::<String>());
}

#[test]
fn every_format_gives_back_what_was_written() {
    let matrices = [
        "rand(rows=1203, cols=7, min=-1e9, max=1e-9, seed=1)",
        "rand(rows=1001, cols=2100, sparsity=0.001, seed=2)",
        "matrix(\"0 0 NaN Infinity 0 1e-300\", 6, 1)",
        "matrix(0, 3, 2)",
    ];
    for (matrix, format) in
        matrices.iter().flat_map(|matrix| ["csv", "text", "mm", "libsvm", "binary"].map(|format| (matrix, format)))
    {
        let script = format!(
            "X = {matrix}\nwrite(X, \"f\", format=\"{format}\", sparse=TRUE)\nY = read(\"f\")\nprint(sum(X != Y) == sum(is.nan(X) * is.nan(Y)) & length(X) == length(Y))"
        );
        assert_eq!(run(&script).output(), "TRUE\n", "{matrix} as {format}");
    }
    let frame = r#"F = frame(data=["a, \"b\"", 1, 0.1, TRUE, "ü 𝄞", -2, 1e300, FALSE], rows=2, cols=4, schema=["STRING", "INT32", "FP64", "BOOLEAN"])"#;
    for format in ["csv", "text", "binary"] {
        let script = format!(
            "{frame}\nwrite(F, \"f\", format=\"{format}\")\nG = read(\"f\")\nprint(toString(F) == toString(G))"
        );
        assert_eq!(run(&script).output(), "TRUE\n", "{format}");
    }
    let list = "L = list(a=seq(1, 3), b=\"two\")\nwrite(L, \"f\")\nM = read(\"f\")\nprint(sum(as.matrix(M[\"a\"])) + as.scalar(M[\"b\"]))";
    assert_eq!(run(list).output(), "6.0two\n");
}

#[test]
fn saved_metadata_encodes_as_before() {
    for format in ["csv", "text", "binary"] {
        let script = format!(
            r#"F = frame(data=["a", "1", "", "", "b", "5", "b", "2"], rows=4, cols=2)
            spec = "{{ids: true, dummycode: [1], bin: [{{id: 2, method: equi-width, numbins: 2}}], impute: [{{id: 1, method: global_mode}}, {{id: 2, method: global_mean}}]}}"
            [X, M] = transformencode(target=F, spec=spec)
            write(M, "meta", format="{format}")
            print(toString(transformapply(target=F, spec=spec, meta=read("meta")), decimal=0, linesep=";") + sum(X))"#
        );
        assert_eq!(run(&script).output(), "1 0 1;0 1 1;0 1 2;0 1 1;9.0\n", "{format}");
    }
}

#[test]
fn a_file_that_the_script_rewrites_is_not_taken_at_its_old_size() {
    let host = TestHost::default().with_file("f", "1,2\n3,4\n");
    let script = "for (i in 1:2) { X = read(\"f\", format=\"csv\"); print(nrow(X)); write(rbind(X, X), \"./f\", format=\"csv\") }";
    assert_eq!(host.run(script, &Options::default(), 1).output(), "2\n4\n");
}

#[test]
fn a_damaged_binary_file_is_refused_without_a_panic() {
    for (value, data_type) in
        [("rand(rows=9, cols=4, sparsity=0.2, seed=1)", "matrix"), ("as.frame(seq(1, 3))", "frame")]
    {
        let host = TestHost::default();
        host.run(&format!("X = {value}\nwrite(X, \"f\", format=\"binary\")"), &Options::default(), 1).output();
        let (whole, mut dice) = (host.files.read("f").unwrap(), Dice(3));
        for _ in 0..300 {
            let mut bytes = whole.to_vec();
            bytes[100 + dice.below(whole.len() - 100)] = dice.pick(&[0, 1, 127, 255]);
            bytes.truncate(if dice.one_in(4) { dice.below(whole.len()) } else { whole.len() });
            let ran = read(
                bytes,
                &format!(
                    "format=\"binary\", data_type=\"{data_type}\", rows={}",
                    if data_type == "frame" { 3 } else { 9 }
                ),
            );
            assert!(ran.outcome.ok || ran.messages().contains("cannot read f: "), "{}", ran.messages());
        }
    }
}

/// `systemds` holds what SystemDS 3.4.0 wrote, and `version-1` what Hopscotch first wrote. Neither may change.
#[test]
fn files_from_systemds_and_from_earlier_versions_open_whole() {
    let folder = project_path("tests/native/samples");
    let values = std::fs::read_to_string(folder.join("values.dml")).unwrap();
    for writer in ["systemds", "version-1"] {
        let names = std::fs::read_dir(folder.join(writer))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let names: Vec<String> = names.filter(|name| !name.ends_with(".mtd")).collect();
        assert_eq!(names.len(), 17);
        for name in names {
            let check = match name.split('.').next().unwrap() {
                "people" => "toString(Y) == toString(people)".to_string(),
                "meta" => "sum(transformapply(target=people, spec=spec, meta=Y) != encoded) == 0".to_string(),
                value => format!("length(Y) == length({value}) & sum(Y != {value}) == 0"),
            };
            let host = TestHost { folder: Some(folder.join(writer)), ..TestHost::default() };
            let ran = host.run(&format!("{values}Y = read(\"{name}\")\nprint({check})"), &Options::default(), 1);
            assert_eq!(ran.output(), "TRUE\n", "{writer}/{name}");
        }
    }
}
