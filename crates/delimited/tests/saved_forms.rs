//! One table, saved the ways that people save it.

use delimited::{Error, Sheet, decode};

fn read(bytes: &[u8]) -> Result<Vec<(String, f64)>, Error> {
    let sheet = Sheet::parse(&decode(bytes)?, &["label", "rate"])?;
    let label = sheet.column(&["label"])?.unwrap_or(0);
    let rate = sheet.column(&["rate"])?.unwrap_or(1);
    let numbers = sheet.numbers(&[rate])?;
    sheet.rows().iter().map(|row| Ok((row.text(label).into(), numbers.read(row, rate)?))).collect()
}

#[test]
fn every_form_gives_the_clean_result() {
    let utf16 = "\u{feff}label\trate\r\né\t1.5\r\nb\t-20\r\n".encode_utf16();
    let utf16: Vec<u8> = utf16.flat_map(u16::to_le_bytes).collect();
    let texts = [
        "label,rate\né,1.5\nb,-20",
        "\u{feff}label,rate\r\né,1.5\r\nb,-20\r\n",
        "label,rate\ré,1.5\rb,-20\r",
        "sep=;\nLABEL ; Rate;\né;1,5;\n;;\nb;−20;\n",
        "Label, rate and \"more\nExported today,,\n\nlabel,rate\n\né, 1.5\nlabel,rate\nb,-2e1\n\n",
        "\"rate\",\"label\"\n\"1,5\",\"é\"\n\"-20\",\"b\"\n",
        "kind\tvalue\né\t1,5\nb\t-20\n",
    ];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let expected = [("é".into(), 1.5), ("b".into(), -20.0)];
        assert_eq!(read(bytes).unwrap(), expected, "{}", String::from_utf8_lossy(bytes));
    }
}

#[test]
fn every_fault_is_named_where_it_stands() {
    let cases: [(&[u8], &str); 10] = [
        (b"title\n\nlabel,rate\n\n\na,\n", "line 6, column 2 (rate): the cell is empty"),
        (b"label,rate\na,1\nb,NaN\n", "line 3, column 2 (rate): `NaN` is not a finite"),
        (b"label\trate\na\t44,100\n", "could mark decimals or thousands"),
        (b"label;rate\na;1.5\nb;2,5\n", "line 3, column 2 (rate): `2,5` is not a number"),
        (b"label,rate\na,1,5\n", "line 2, column 3: the row has 3 cells"),
        (b"label,rate,Rate\na,1,2\n", "two `rate` columns"),
        (b"label,rate\n\"a,1\nb,2\n", "line 2, column 1 (label): a quote opens"),
        (b"label,rate\n\xe9,1\n", "line 2 is not UTF-8"),
        (b"label,rate\na,1\nb,2\nTotal:,3\n", "line 4, column 1 (label): this row seems to sum up"),
        (b"a,1\nb,2\n", "no header row"),
    ];
    for (bytes, expected) in cases {
        let message = read(bytes).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
