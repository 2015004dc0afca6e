//! A file as people save it reads like a clean one, or gets a message that names the cause.

use crate::support::*;
use flate2::Compression;
use flate2::read::GzEncoder;
use hopscotch::Options;
use std::io::Read;

const CLEAN: &str = "größe,weight\n1.5,80\n2,58.5\n3,1066\n";
const MATRIX: &str = "format=\"csv\"";
const FRAME: &str = "format=\"csv\", data_type=\"frame\", header=TRUE";

fn show(host: TestHost, arguments: &str) -> Ran {
    host.run(&format!("print(toString(read(\"f\", {arguments})))"), &Options::default(), 2)
}

fn read(bytes: impl Into<Vec<u8>>, arguments: &str) -> Ran {
    show(TestHost::default().with_file("f", bytes), arguments)
}

/// The cells of a matrix, with `;` after each row.
#[track_caller]
fn cells(host: TestHost, arguments: &str) -> String {
    let script = format!(
        "X = read(\"f\"{arguments})
         text = \"\"
         for (i in 1:nrow(X)) for (j in 1:ncol(X)) text = text + as.scalar(X[i, j]) + ifelse(j < ncol(X), \" \", \";\")
         print(text)"
    );
    host.run(&script, &Options::default(), 2).output().trim_end().replace(".0 ", " ").replace(".0;", ";")
}

#[track_caller]
fn cells_of(text: &str, format: &str) -> String {
    cells(TestHost::default().with_file("f", text), &format!(", format=\"{format}\""))
}

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into_owned()
}

fn compressed(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_table_reads_alike_with_nothing_said_of_its_dialect() {
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', "::"),
        "größe   weight\n  1.5       80\n    2     58.5\n    3     1066\n".to_string(),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', ";").replace('.', ",").replace("1066", "1.066"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replacen('\n', ",\n", 1),
        format!("Survey 2024\n{CLEAN}"),
        format!("Survey 2024,\nBy post,\n,\n{CLEAN}"),
        format!("Umfrage\r\n\r\n{}", CLEAN.replace(',', ";").replace('.', ",").replace('\n', "\r\n")),
    ];
    let encoded =
        [windows_1252(CLEAN), utf16(CLEAN, u16::to_le_bytes), utf16(CLEAN, u16::to_be_bytes), compressed(CLEAN)];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        for arguments in [MATRIX, FRAME] {
            let ran = read(bytes.clone(), arguments);
            let context = format!("{:?} with {arguments}", String::from_utf8_lossy(&bytes));
            assert_eq!(ran.output(), read(CLEAN, arguments).output(), "{context}");
            assert!(!ran.messages().contains("warning"), "{context}: {}", ran.messages());
        }
    }
}

#[test]
fn a_matrix_loses_no_row_and_no_value() {
    let cases = [
        ("1,NA\n2,3\n", "1 NaN;2 3;"),
        ("a,b\n5%,TRUE\n-12.5%,false\n", "0.05 1;-0.125 0;"),
        ("a,b\n\"1,234.5\",#N/A\n7,?\n", "1234.5 NaN;7 NaN;"),
        ("\"x\",\"y\"\n\"1\",4,5\n\"2\",6,7\n", "1 4 5;2 6 7;"),
        ("id,2019,2020\n1,4,5\n2,6,7\n", "1 4 5;2 6 7;"),
        ("height,weight\ncm,kg\n170,65\n", "170 65;"),
        (",,1,,\n,2,,,\n", "0 0 1 0 0;0 2 0 0 0;"),
    ];
    for (text, expected) in cases {
        assert_eq!(cells_of(text, "csv"), expected, "{text:?}");
    }
}

#[test]
fn where_several_readings_fit_the_error_names_them() {
    let cases = [
        ("price\n52,8\n7,25\n", ["as 2 columns with `sep=\",\"`", "as one column with `dec=\",\"`"]),
        ("2019,2020,2021\n4,5,6\n7,8,9\n", ["`header=TRUE`", "`header=FALSE`"]),
        ("a\tb\n1,234\t2\n5,678\t3\n", ["as 1234 with `dec=\".\"`", "as 1.234 with `dec=\",\"`"]),
    ];
    for (text, readings) in cases {
        let ran = read(text, MATRIX);
        assert!(!ran.outcome.ok && readings.iter().all(|words| ran.messages().contains(words)), "{}", ran.messages());
    }
}

#[test]
fn an_empty_file_is_a_table_only_where_no_rows_are_expected() {
    let with_schema = format!("{FRAME}, schema=\"INT64,STRING\"");
    assert!(read("", &with_schema).messages().contains("the file is empty"));
    assert!(read("", &format!("{with_schema}, rows=0")).output().contains("nrow = 0, ncol = 2"));
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    let host = TestHost::default().with_file("f", "item,size\n\"pipe,3\nbolt,4\nnail 2\",5\nscrew,6\n");
    let script = format!("F = read(\"f\", {FRAME})\nprint(nrow(F) + \" \" + as.scalar(F[3, 1]))");
    assert_eq!(host.run(&script, &Options::default(), 1).output(), "4 nail 2\"\n");
}

#[test]
fn short_texts_in_windows_1252_keep_their_letters() {
    for word in ["naïve", "£3", "5 µm", "œuvre", "Zoë", "€12", "São Paulo", "Größe", "“quoted”", "Åre", "½", "30 °C"]
    {
        let text = format!("name,n\n{word},1\n");
        assert_eq!(read(windows_1252(&text), FRAME).output(), read(text, FRAME).output());
    }
}

#[test]
fn each_part_may_repeat_the_header() {
    for second in ["a,b\n3,4\n", "3,4\n"] {
        let host = TestHost::default().with_file("f/part-0", "a,b\n1,2").with_file("f/part-1", second);
        assert_eq!(cells(host.with_file("f/_SUCCESS", ""), ", format=\"csv\", header=TRUE"), "1 2;3 4;");
    }
}

#[test]
fn metadata_is_read_as_people_type_it() {
    let strict = r#"{"format": "csv", "sep": ";", "header": true, "rows": 1}"#;
    let spellings = [
        "{format: 'csv', sep: ';', header: TRUE, rows: 1,}".into(),
        r#"{"Format": "CSV", "SEP": ";", "Header": "true", "rows": "1"}"#.into(),
        format!("\u{feff}{strict}\r\n").into_bytes(),
        utf16(strict, u16::to_le_bytes),
    ];
    for metadata in spellings {
        assert_eq!(cells(TestHost::default().with_file("f", "7;8\n1;2\n").with_file("f.mtd", metadata), ""), "1 2;");
    }
}

#[test]
fn an_argument_of_the_wrong_type_is_refused() {
    for argument in ["header=1", "sep=1", "rows=\"many\"", "rows=1.5", "fill=\"maybe\"", "default=\"none\""] {
        let ran = read("1,2\n3,4\n", &format!("{MATRIX}, {argument}"));
        let name = format!("`{}`", argument.split('=').next().unwrap());
        assert!(!ran.outcome.ok && ran.messages().contains(&name), "{argument}: {}", ran.messages());
    }
}

#[test]
fn libsvm_files_of_other_tools() {
    let texts = [
        "1 1:5 3:2\n-1 2:4\n",
        "+1  1:5   3:2 \r\n-1\t2:4\r\n",
        "1 0:5 2:2\n-1 1:4\n",
        "# made by hand\n1 qid:3 1:5 3:2 # first\n-1 qid:3 2:4\n",
    ];
    for text in texts {
        assert_eq!(cells_of(text, "libsvm"), "5 0 2 1;0 4 0 -1;", "{text:?}");
    }
}

#[test]
fn each_kind_of_matrix_market_file() {
    let cases = [
        ("coordinate integer general\n2 2 1\n1 2 7\n", "0 7;0 0;"),
        ("coordinate double general\n2 2 1\n1 2 7.5\n", "0 7.5;0 0;"),
        ("coordinate unsigned-integer general\n2 2 1\n1 2 7\n", "0 7;0 0;"),
        ("coordinate pattern symmetric\n2 2 1\n2 1\n", "0 1;1 0;"),
        ("Coordinate Real Skew-Symmetric\n% a comment\n\n2 2 1\n2 1 3\n", "0 -3;3 0;"),
        ("coordinate complex hermitian\n2 2 1\n2 1 3 0\n", "0 3;3 0;"),
        ("array real general\n2 2\n1\n2\n3\n4\n", "1 3;2 4;"),
        ("array integer symmetric\n2 2\n1\n2\n4\n", "1 2;2 4;"),
    ];
    for (rest, expected) in cases {
        assert_eq!(cells_of(&format!("%%MatrixMarket matrix {rest}"), "mm"), expected, "{rest:?}");
    }
    let imaginary = read("%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 3 4\n", "format=\"mm\"");
    assert!(!imaginary.outcome.ok && imaginary.messages().contains("line 3"), "{}", imaginary.messages());
}

#[test]
fn each_file_gets_its_own_warning() {
    let host = TestHost::default().with_file("f1", "1,\n2,3\n").with_file("f2", "4,5\n,6\n");
    let script = "for (i in 1:4) print(sum(read(\"f\" + (i %% 2 + 1), format=\"csv\")))";
    let messages = host.run(script, &Options::default(), 1).messages();
    assert_eq!(["f1: 1 empty", "f2: 1 empty"].map(|words| messages.matches(words).count()), [1, 1], "{messages}");
}
