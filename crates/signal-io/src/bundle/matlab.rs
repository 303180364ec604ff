//! MATLAB's `.mat` files, of versions 4 to 7.
//!
//! The `matfile` crate reads no text and no structures, which is where labels and rates are kept,
//! and puts no limit on what it inflates.

use std::sync::Arc;

use flate2::read::ZlibDecoder;

use super::variable::{MAX_BYTES, MAX_VARIABLES, NumericArray, Value, Variable, Variables};
use crate::array::NumberType;
use crate::bytes::read_all;
use crate::{Bytes, Error};

const HEADER_BYTES: usize = 128;
const MAX_DEPTH: u64 = 8;

// The types of elements.
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;
const UTF16: u32 = 17;

// The classes of arrays.
const CELL: u32 = 1;
const STRUCT: u32 = 2;
const CHAR: u32 = 4;
const NUMERIC: std::ops::RangeInclusive<u32> = 6..=15;
const OBJECT: u32 = 17;
const IS_COMPLEX: u32 = 0x800;

/// An array of structures is read only if `lists_fields` is set. Each field is then a list.
pub(super) fn read(bytes: &Arc<dyn Bytes>, lists_fields: bool) -> Result<Variables, Error> {
    if crate::bytes::read_start(bytes, 10)? == b"MATLAB 7.3" {
        let advice = if lists_fields {
            "in EEGLAB, save it again with `pop_saveset(EEG, 'version', '7')`"
        } else {
            "save it again with `save(FILE, '-v7')`"
        };
        return Err(Error::Foreign { format: "MATLAB's version 7.3", advice });
    }
    let bytes = read_all(bytes, MAX_BYTES)?;
    let mut variables = Variables::default();
    variables.lists_fields = lists_fields;
    // Later versions start with text, and version 4 with a small number.
    if bytes.iter().take(4).any(|&byte| byte == 0) {
        read_version_4(&bytes, &mut variables)?;
        return Ok(variables);
    }
    let (header, rest) = bytes.split_at_checked(HEADER_BYTES).ok_or(Error::CutOff)?;
    let is_big_endian = match &header[HEADER_BYTES - 2..] {
        b"IM" => false,
        b"MI" => true,
        _ => return Err(Error::malformed("it does not start as a MATLAB file does")),
    };
    let mut file = Elements { rest, is_big_endian };
    while !file.rest.is_empty() {
        let (kind, body) = file.next()?;
        if kind == COMPRESSED {
            let inflated = variables.unpack(ZlibDecoder::new(body))?;
            let (_, body) = file.within(&inflated).next()?;
            Matrix::new(file.within(body))?.add_to(&mut variables, None, 0)?;
        } else if kind == MATRIX {
            Matrix::new(file.within(body))?.add_to(&mut variables, None, 0)?;
        }
    }
    Ok(variables)
}

fn number_type(kind: &str, is_big_endian: bool) -> Result<NumberType, Error> {
    let number = NumberType::of_numpy(&format!("{}{kind}", if is_big_endian { '>' } else { '<' }));
    number.ok_or_else(|| Error::malformed("an array has an unknown type"))
}

/// Tagged elements, one after another.
#[derive(Clone, Copy)]
struct Elements<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
}

impl<'a> Elements<'a> {
    fn within<'b>(&self, rest: &'b [u8]) -> Elements<'b> {
        Elements { rest, is_big_endian: self.is_big_endian }
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.rest.split_off(..count).ok_or(Error::CutOff)
    }

    fn word(&mut self) -> Result<u32, Error> {
        let word = u32::from_le_bytes(*self.take(4)?.first_chunk().ok_or(Error::CutOff)?);
        Ok(if self.is_big_endian { word.swap_bytes() } else { word })
    }

    /// The next element's type and body. One of up to four bytes has its size beside its type.
    fn next(&mut self) -> Result<(u32, &'a [u8]), Error> {
        let kind = self.word()?;
        if let size @ 1.. = (kind >> 16) as usize {
            return Ok((kind & 0xFFFF, self.take(4)?.get(..size).ok_or(Error::CutOff)?));
        }
        let size = self.word()? as usize;
        let body = self.take(size)?;
        if kind != COMPRESSED {
            self.take((size.next_multiple_of(8) - size).min(self.rest.len()))?;
        }
        Ok((kind, body))
    }

    fn next_words(&mut self) -> Result<Vec<u32>, Error> {
        let (_, body) = self.next()?;
        let mut words = self.within(body);
        (0..body.len().min(256) / 4).map(|_| words.word()).collect()
    }

    /// MATLAB stores values in the narrowest type that holds them, whatever their class.
    fn next_numbers(&mut self, shape: &[usize]) -> Result<NumericArray, Error> {
        let kinds = ["", "i1", "u1", "i2", "u2", "i4", "u4", "f4", "", "f8", "", "", "i8", "u8"];
        let (kind, body) = self.next()?;
        let kind = match kind {
            UTF8 => "u1",
            UTF16 => "u2",
            other => kinds.get(other as usize).copied().unwrap_or_default(),
        };
        NumericArray::new(shape, true, number_type(kind, self.is_big_endian)?, body.to_vec())
    }
}

#[derive(Default)]
struct Matrix<'a> {
    class: u32,
    shape: Vec<usize>,
    name: String,
    contents: Option<Elements<'a>>,
}

impl<'a> Matrix<'a> {
    fn new(mut elements: Elements<'a>) -> Result<Self, Error> {
        if elements.rest.is_empty() {
            return Ok(Self::default());
        }
        let flags = elements.next_words()?.first().copied().unwrap_or(0);
        if flags & 0xFF == OBJECT {
            // It has no shape. Its name is followed by its type system's, and its class's.
            let [name, _, class] = [elements.next()?, elements.next()?, elements.next()?];
            let name =
                format!("the {} {}", delimited::text_of(class.1), delimited::text_of(name.1));
            return Ok(Self { name, ..Self::default() });
        }
        let shape = elements.next_words()?.into_iter().map(|side| side as usize).collect();
        let name = delimited::text_of(elements.next()?.1);
        let contents = (flags & IS_COMPLEX == 0).then_some(elements);
        Ok(Self { class: flags & 0xFF, shape, name, contents })
    }

    /// A structure's fields become variables of their own. For a field, `name` is its full name.
    fn add_to(
        self,
        variables: &mut Variables,
        name: Option<String>,
        depth: u64,
    ) -> Result<(), Error> {
        Error::limit("the nesting of its structures", depth, MAX_DEPTH)?;
        let name = name.unwrap_or(self.name.clone());
        let is_single = self.shape.iter().all(|&side| side == 1);
        let mut contents = match self.contents {
            Some(contents) if self.class == STRUCT && (is_single || variables.lists_fields) => {
                contents
            }
            _ => return variables.add(name, self.value()?),
        };
        let width = contents.next_words()?.first().map_or(1, |&width| width.max(1));
        let full_name = |field: &[u8]| {
            let field = field.split(|&byte| byte == 0).next().unwrap_or_default();
            format!("{name:.256}.{}", delimited::text_of(&field[..field.len().min(64)]))
        };
        let fields = contents.next()?.1.chunks(width as usize);
        Error::limit("the number of variables", fields.len() as u64, MAX_VARIABLES)?;
        let names = Vec::from_iter(fields.map(full_name));
        if !is_single {
            return add_field_lists(contents, names, variables);
        }
        for field_name in names {
            let (_, body) = contents.next()?;
            Matrix::new(contents.within(body))?.add_to(variables, Some(field_name), depth + 1)?;
        }
        Ok(())
    }

    /// Its text, or its first number as text. It is empty if it has neither.
    fn first_text(&self) -> Result<String, Error> {
        let Some(value) = self.value()? else { return Ok(String::new()) };
        Ok(Variable { name: String::new(), value }.names().next().unwrap_or_default())
    }

    /// Numbers, the rows of some text, or a cell array of texts.
    fn value(&self) -> Result<Option<Value>, Error> {
        let Some(mut contents) = self.contents else { return Ok(None) };
        if NUMERIC.contains(&self.class) {
            return Ok(Some(Value::Numbers(contents.next_numbers(&self.shape)?)));
        }
        if self.class != CELL {
            return Ok(self.texts()?.map(Value::Texts));
        }
        let mut texts = Vec::new();
        while !contents.rest.is_empty() {
            let (_, body) = contents.next()?;
            let Some(rows) = Matrix::new(contents.within(body))?.texts()? else { return Ok(None) };
            texts.push(rows.concat());
        }
        Ok(Some(Value::Texts(texts)))
    }

    fn texts(&self) -> Result<Option<Vec<String>>, Error> {
        let (CHAR, Some(mut contents), &[rows, ..]) = (self.class, self.contents, &self.shape[..])
        else {
            return Ok(None);
        };
        let characters: Vec<char> = match contents.clone().next()? {
            (UTF8, body) => delimited::text_of(body).chars().collect(),
            _ => contents
                .next_numbers(&self.shape)?
                .all()
                .filter_map(|code| char::from_u32(code as u32))
                .collect(),
        };
        let row =
            |row: usize| String::from_iter(characters[row..].iter().step_by(rows)).trim().into();
        Ok(Some((0..rows.min(characters.len())).map(row).collect()))
    }
}

/// Reads an array of structures, whose fields have these `names`, as a list of texts for each field.
fn add_field_lists(
    mut contents: Elements<'_>,
    names: Vec<String>,
    variables: &mut Variables,
) -> Result<(), Error> {
    let mut lists = vec![Vec::new(); names.len()];
    while !contents.rest.is_empty() && !lists.is_empty() {
        for list in &mut lists {
            let (_, body) = contents.next()?;
            list.push(Matrix::new(contents.within(body))?.first_text()?);
        }
    }
    for (name, list) in names.into_iter().zip(lists) {
        variables.add(name, Some(Value::Texts(list)))?;
    }
    Ok(())
}

/// Each array has five words before its name: a type, its two sides, whether it is complex, and
/// the name's length. The type's decimal digits give the byte order, the precision and the class.
fn read_version_4(bytes: &[u8], variables: &mut Variables) -> Result<(), Error> {
    let is_big_endian = bytes.get(2..4).is_some_and(|high| high != [0, 0]);
    let mut file = Elements { rest: bytes, is_big_endian };
    while !file.rest.is_empty() {
        let [kind, rows, columns, imaginary, name_bytes] =
            [file.word()?, file.word()?, file.word()?, file.word()?, file.word()?]
                .map(|word| word as usize);
        let precision = ["f8", "f4", "i4", "i2", "u2", "u1"].get(kind / 10 % 10);
        let number = number_type(precision.copied().unwrap_or_default(), is_big_endian)?;
        let name = delimited::text_of(file.take(name_bytes)?).trim_end_matches('\0').into();
        let size =
            rows.saturating_mul(columns).saturating_mul(number.size() * (1 + imaginary.min(1)));
        let numbers = NumericArray::new(&[rows, columns], true, number, file.take(size)?.to_vec())?;
        variables
            .add(name, (kind % 10 == 0 && imaginary == 0).then_some(Value::Numbers(numbers)))?;
    }
    Ok(())
}
