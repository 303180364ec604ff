//! NumPy's `.npz`, which is a zip of `.npy` files.

use std::sync::Arc;

use super::variable::{MAX_BYTES, NumericArray, Value, Variables};
use crate::array::NumberType;
use crate::npy::ArrayHeader;
use crate::scratch::seekable;
use crate::{Bytes, Error};

pub(super) fn read_npz(bytes: &Arc<dyn Bytes>) -> Result<Variables, Error> {
    let input = std::io::BufReader::new(seekable(bytes)?.open()?.0);
    let mut zip = zip::ZipArchive::new(input).map_err(Error::malformed)?;
    let mut variables = Variables::default();
    for index in 0..zip.len() {
        let file = zip.by_index(index).map_err(Error::malformed)?;
        Error::limit("the size of an array in bytes", file.size(), MAX_BYTES)?;
        let name = file.name().map_err(Error::malformed)?.trim_end_matches(".npy").to_owned();
        let contents = variables.unpack(file)?;
        variables.add(name, value(contents)?)?;
    }
    Ok(variables)
}

pub(super) fn read_npy(bytes: &Arc<dyn Bytes>) -> Result<Variables, Error> {
    let (input, length) = bytes.clone().open()?;
    Error::limit("the size of an array of epochs in bytes", length, MAX_BYTES)?;
    let mut variables = Variables::default();
    let contents = variables.unpack(input)?;
    variables.add("its array".into(), value(contents)?)?;
    Ok(variables)
}

/// Parses one `.npy` file. Gives `None` for a type that is not read, such as pickled objects.
fn value(mut contents: Vec<u8>) -> Result<Option<Value>, Error> {
    let ArrayHeader { shape, is_fortran, kind, offset } = ArrayHeader::read(&contents)?;
    contents.drain(..offset);
    if let Some(number) = NumberType::of_numpy(&kind) {
        return Ok(Some(Value::Numbers(NumericArray::new(&shape, is_fortran, number, contents)?)));
    }
    let width = |prefix| {
        kind.strip_prefix(prefix)?.parse().ok().filter(|width| (1..1 << 20).contains(width))
    };
    let text =
        |characters: &mut dyn Iterator<Item = char>| characters.filter(|&c| c != '\0').collect();
    let texts = if let Some(width) = width("<U") {
        let codes = contents.as_chunks().0.chunks_exact(width);
        codes
            .map(|codes| {
                text(&mut codes.iter().filter_map(|&c| char::from_u32(u32::from_le_bytes(c))))
            })
            .collect()
    } else if let Some(width) = width("|S") {
        contents
            .chunks_exact(width)
            .map(|bytes| text(&mut delimited::text_of(bytes).chars()))
            .collect()
    } else {
        return Ok(None);
    };
    Ok(Some(Value::Texts(texts)))
}
