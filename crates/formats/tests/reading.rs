//! Files as people save them, and files that are broken.

use std::io::Write;

use automata::{Corpus, Split};
use flate2::write::GzEncoder;
use formats::{Format, Labels, ReadOptions, Source, write_corpus};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The strings and labels of a file, as `a|b=label`, or else the error.
fn read_with(options: &ReadOptions, content: impl AsRef<[u8]>) -> String {
    match options.corpus(&[Source::bytes("f", content)]) {
        Ok((corpus, _)) => rows(&corpus),
        Err(error) => error.to_string(),
    }
}

fn read(content: impl AsRef<[u8]>) -> String {
    read_with(&ReadOptions::default(), content)
}

fn rows(corpus: &Corpus) -> String {
    let row = |(word, class)| format!("{}={}", spell(corpus, word), corpus.classes().name(class));
    corpus.sample().iter().map(row).collect::<Vec<_>>().join(" ")
}

fn spell(corpus: &Corpus, word: &[u16]) -> String {
    let token = |&symbol: &u16| corpus.alphabet().tokens()[usize::from(symbol)].as_str();
    word.iter().map(token).collect::<Vec<_>>().join("|")
}

/// The strings that `predict` would read for a model that was trained on `training`.
fn read_for(training: &str, content: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    let (options, sources) = (ReadOptions::default(), [Source::bytes("f", content)]);
    let corpus = options.corpus(&[Source::bytes("training", training)]).unwrap().0;
    let mut stream = options.stream(&sources, corpus.alphabet(), corpus.classes(), Labels::Ignored);
    let mut strings = Vec::new();
    while let Some(chunk) = stream.next_chunk().map_err(|error| error.to_string())? {
        strings.extend(chunk.words.iter().map(|word| spell(&corpus, word)));
    }
    Ok(strings)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const SAME_DATA: [&str; 19] = [
    "3 2\n1 2 a b\n0 0\n0 1 b\n",
    "\n3 7:0\r\n1 2  a b \r\n\r\n0 0 \r\n0 1 b",
    "4 2\n1 2 a b\n-1 1 a\n0 0\n0 1 b\n",
    "3\t2\n1\t2\ta\tb\n0\t0\n0\t1\tb\n",
    "ab\t1\n\t0\nb\t0\n",
    "ab\t1\r\t0\rb\t0\r",
    "1,ab\n0,\n0,b\n",
    "\u{feff}String;LABEL\nab;1\n;\n\n;0\nb;0\n",
    "My data,,\n\nclass , note, Text\n1, \"x, \"\"y\"\"\nz\", \"ab\"\n0,,\"\"\n0,, b ,\n",
    "sep=;\nsequence;target\nab;1\n;0\nb;0\n",
    ",word,is_good\n0,ab,1\n1,,0\n2,b,0\n",
    "1,ab,1\n2,,0\n3,b,0\n",
    "foo,bar\nab,1\n,0\nb,0\n",
    "string,label\nab,1\n\u{feff}string,label\n,0\nb,0\n",
    "name,string,label\nx,ab,1\ny,,0\nz,b,0\n",
    "string,label\nab,1\naa,\n,0\nb,0\n",
    "ff_id, ff_symb, ff_ttype\n7, a, 1\n8, , 0\n9, b, 0\n7, b, 1\n",
    "type;id;symb\n;x;a\n0;y;\n1;x;b\n0;z;b\n",
    "ab,1\n,0\nb,No\nb,0\n",
];

#[test]
fn one_data_set_reads_alike_in_every_guise() {
    for content in SAME_DATA {
        let found = read(content);
        assert_eq!(found.replace("b=0 b=0", "b=0"), "a|b=1 =0 b=0", "{content:?}");
        let units = || content.trim_start_matches('\u{feff}').encode_utf16();
        let little: Vec<u8> =
            [0xfeff].into_iter().chain(units()).flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = [0xfeff].into_iter().chain(units()).flat_map(u16::to_be_bytes).collect();
        let (first, second) = content.as_bytes().split_at(5);
        for bytes in [gzip(&little), little, big, [gzip(first), gzip(second)].concat()] {
            assert_eq!(read(bytes), found, "{content:?}");
        }
    }
}

#[test]
fn symbols_and_labels_are_taken_as_meant() {
    for (content, expected) in [
        ("+ a b\n-\n? a\n- b\n", "a|b=+ =- b=-"),
        ("a,Yes\nb,TRUE\nc,-1\nd,yes\ne,yes\n", "a=yes b=yes c=-1 d=yes e=yes"),
        ("a,-1\nb,0\nc,1\n", "a=-1 b=0 c=1"),
        ("a,spam\nb,Spam\nc,Spam\nd,Co\ne,CO\n", "a=Spam b=Spam c=Spam d=Co e=CO"),
        ("e\u{301}\t1\n\u{e9}\t0\n", "\u{e9}=1 \u{e9}=0"),
        ("up up\t1\ndown up\t0\nup\t0\n", "up|up=1 down|up=0 up=0"),
        ("a b\t1\nab\t0\nb\t0\n", "a| |b=1 a|b=0 b=0"),
        ("\"a\t1\na\"\t0\n\"a\"a\t0\n", "\"|a=1 a|\"=0 \"|a|\"|a=0"),
        ("a,b\t1\nb,a\t0\n", "a|,|b=1 b|,|a=0"),
        ("a;b,1\nb;a,0\n", "a|;|b=1 b|;|a=0"),
        ("1,0,1;cat\n0,0,1;dog\n1,1,1;dog\n", "1|,|0|,|1=cat 0|,|0|,|1=dog 1|,|1|,|1=dog"),
        ("0\t1\n1\t0\n01\t0\n", "0=1 1=0 0|1=0"),
        ("x,y\nz,y\nx,n\n", "x=y z=y x=n"),
        ("x,accept\nz,reject\nw,accept\n", "x=accept z=reject w=accept"),
        ("a,?\nb,no\nc,yes\n", "a=? b=no c=yes"),
        ("payload,value\nab,1\nb,0\na,0\n", "a|b=1 b=0 a=0"),
        ("BlockId,EventId,Label\np,E1,1\nq,E2,0\np,E2,1\n", "E1|E2=1 E2=0"),
        ("id,event,label\n1,up down,1\n2,up up,0\n", "up|down=1 up|up=0"),
        ("name,1\ntext,0\n", "n|a|m|e=1 t|e|x|t=0"),
        ("id,symb,type\n1,\"log in, \"\"a/b\"\"\",1\n", "log in, \"a/b\"=1"),
        ("1 2\n1 1 A/0 B/1\n", "A/0|B/1=1"),
    ] {
        assert_eq!(read(content), expected);
    }
}

#[test]
fn a_fault_is_reported_with_its_line_and_cause() {
    let mut cut = gzip("ab\t1\n".repeat(1_000).as_bytes());
    cut.truncate(cut.len() - 6);
    let faulty: [&[u8]; 19] = [
        b"",
        b"\n \n",
        b"string,label\n",
        b"abc\nabd\n",
        b"2 2\n1 2 a b\n0 3 a b\n",
        b"2 2\r\n\r\n1 2 a b\r\n0 x\r\n",
        b"1000000000000000000 2\n1 1 a\n",
        b"+ a\n- b\n* a\n",
        b"a,1\r\n\r\nb,0\r\nc\r\n",
        b"a,1\nb,0\nc,d,1\n",
        b"a,1\nb,0\n\"c,1\nd,0\n",
        b"a,1\nb,0\n\"c\"d,1\n",
        b"a,x\t1\nb,x\t0\nc,x\n",
        b"a,1\nb\xe9,0\n",
        b"ADAREG\0\n\x01\0\0\0",
        b"x,p,q\ny,r,s\n",
        b"text,word,label\na,b,1\n",
        b"id,symb,type\n1,a,1\n2,a,0\n1,b,0\n",
        &cut,
    ];
    let unknown_header = format!("pw,kind\n{}", "a,weak\nb,good\nc,good\nd,weak\n".repeat(5));
    let errors: Vec<String> = faulty.iter().map(read).chain([read(unknown_header)]).collect();
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn what_could_be_meant_two_ways_names_the_flag() {
    let predicting = |training, content| read_for(training, content).unwrap_err();
    for (error, flag) in [
        (read("query,domain\nab,sport\nba,news\nbb,news\naa,sport\n"), "--string-column"),
        (read("pw,strength\na,weak\nb,weak\nc,good\nd,good\n"), "--header"),
        (read("id,type\n1,yes\n1,yes\n2,no\n3,yes\n"), "--string-column"),
        (predicting("ab\tx\nb\ty\n", "id,label\n7,x\n8,y\n9,y\n"), "--string-column"),
        (predicting("ab\tx\nb\ty\n", "ab,aa\nab,ba\nb,bb\nb,a\n"), "--string-column"),
        (predicting("+ 1\tx\n1 - 1\ty\n", "+ 1\n- 1 1\n"), "--format"),
    ] {
        assert!(error.contains(flag), "{error}");
    }
}

#[test]
fn flags_override_the_content() {
    let column = |text: &str| text.parse().ok();
    let options =
        ReadOptions { string_column: column("3"), label_column: column("1"), ..Default::default() };
    assert_eq!(read_with(&options, "x, 7, ab\ny, 8, b\n"), "a|b=x b=y");
    let options = ReadOptions { string_column: column("p"), label_column: column("Q"), ..options };
    assert_eq!(read_with(&options, "Title\nq,r,P\nx,7,ab\n"), "a|b=x");
    let options =
        ReadOptions { header: Some(false), split: Some(Split::Words), ..Default::default() };
    assert_eq!(read_with(&options, "string,label\n"), "string=label");
    let options = ReadOptions { header: Some(true), ..Default::default() };
    assert_eq!(read_with(&options, "pw,kind\na,weak\n"), "a=weak");
}

#[test]
fn a_file_for_each_class_is_a_list() {
    let sources = [
        Source::bytes("p", "a,b\n\n").with_label("x"),
        Source::bytes("q", "string\nb\n").with_label("y"),
    ];
    assert_eq!(rows(&ReadOptions::default().corpus(&sources).unwrap().0), "a|,|b=x =x b=y");
}

#[test]
fn prediction_gets_one_word_for_each_string() {
    let (letters, commas, digits) = ("ab\tx\nb\ty\n", "a,b\tx\nb\ty\n", "2 2\n1 2 0 1\n0 0\n");
    for (training, content, expected) in [
        (letters, "ab\n\nbzb\n", &["a|b", "", "b|b"][..]),
        (letters, "\n", &[""]),
        (letters, "String\nab\n\n", &["a|b", ""]),
        (letters, "x\tab\n\ny\t\n", &["a|b", ""]),
        (letters, "string,label\nab,\nb\n", &["a|b", "b"]),
        (letters, "a,b\nb\n", &["a|b", "b"]),
        (letters, "1,ab\n2,ab\n3,b\n", &["a|b", "a|b", "b"]),
        (letters, "ab,x\nab,y\nab,z\nab,x\n", &["a|b"; 4]),
        (commas, "a,b\nb,a\n", &["a|,|b", "b|,|a"]),
        (commas, "string\na,b\nb,a\n", &["a|,|b", "b|,|a"]),
        (digits, "2 2\n-1 1 1\n-1 0\n", &["1", ""]),
        (digits, "? 1 0\n?\n", &["1|0", ""]),
        (digits, "1 0\n0 0 1\n1 1\n", &["1|0", "0|0|1", "1|1"]),
        (digits, "1 1\n0 0\n1 0\n0 1 1\n", &["1|1", "0|0", "1|0", "0|1|1"]),
        (digits, "0110\n1\n", &["0|1|1|0", "1"]),
    ] {
        assert_eq!(read_for(training, content).unwrap(), expected, "{content:?}");
    }
}

#[test]
fn blocks_and_chunks_lose_no_line() {
    // With each shift, another byte of the CRLF falls at the end of a block.
    for shift in 0..4 {
        let content = format!("{}\r\n{}", "b".repeat(shift), "ab\r\n".repeat(70_000));
        assert_eq!(read_for("ab\tx\nb\ty\n", &content).unwrap().len(), 70_001);
    }
    let content = [&b"a,1\r\n".repeat(70_000)[..], b"\xff"].concat();
    assert!(read(content).starts_with("f:70001: byte 0xff"));
}

#[test]
fn limits_are_refused_by_name() {
    assert_eq!(read("a".repeat(17 << 20)), "f:1: the line is longer than 16 MiB");
    let numbered = |row: fn(usize) -> String, rows| (0..rows).map(row).collect::<String>();
    let symbols = read(numbered(|at| format!("+ {at}\n"), 70_000));
    assert!(symbols.starts_with("f:65536: there are more than 65535 different symbols"));
    let labels = read(numbered(|at| format!("a{at},c{at}\n"), 2_000));
    assert!(labels.starts_with("f:1001: there are more than 1000 different labels"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back(
        strings in prop::collection::vec("[ab,;\"/é\t\n ]{0,5}", 2..12),
        format in prop::sample::select(&Format::ALL[..5]),
    ) {
        let split = if matches!(format, Format::Csv | Format::Tsv) { Split::Chars } else { Split::Words };
        let corpus = Corpus::from_pairs(split, strings.iter().zip(["+", "-"].into_iter().cycle())).unwrap();
        let mut bytes = Vec::new();
        if let Err(error) = write_corpus(&corpus, format, &mut bytes) {
            prop_assert_eq!(error.to_string(), "the tsv format cannot hold both tabs and line breaks");
            return Ok(());
        }
        // Lines such as `+ ; a` are also a table.
        let format = Some(format).filter(|&format| format == Format::Stamina);
        let options = ReadOptions { split: Some(split), format, ..Default::default() };
        prop_assert_eq!(read_with(&options, &bytes), rows(&corpus), "{:?}", String::from_utf8_lossy(&bytes));
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_in_one_line(
        content in prop::sample::select(&SAME_DATA[..]),
        edits in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..4usize, "[\",;\t\r\n +?01:/é\u{301}\u{feff}\u{a0}\u{1b}-]{0,3}|id|label|.?"),
            1..6,
        ),
        format in prop::option::weighted(0.3, prop::sample::select(&Format::ALL[..])),
        header in prop::option::weighted(0.2, any::<bool>()),
        column in prop::option::weighted(0.2, "[0-3]|id|label"),
    ) {
        let mut bytes = content.as_bytes().to_vec();
        for (place, removed, added) in edits {
            let at = place.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), added.bytes());
        }
        let string_column = column.and_then(|column| column.parse().ok());
        let options = ReadOptions { format, header, string_column, ..Default::default() };
        let learned = options.corpus(&[Source::bytes("f", &bytes)]).map_err(|error| error.to_string());
        for error in [learned.err(), read_for("ab\t1\nb\t0\n", &bytes).err()].into_iter().flatten() {
            prop_assert!(error.starts_with("f:") && !error.contains(char::is_control), "{error}");
        }
    }
}
