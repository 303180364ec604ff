//! A named array, whichever program saved it.

use crate::Error;
use crate::array::NumberType;

/// The most bytes that a file's arrays may take once they are unpacked. They are held in memory.
pub(super) const MAX_BYTES: u64 = 2 << 30;
pub(super) const MAX_VARIABLES: u64 = 10_000;

pub(super) struct Variable {
    /// A field of a structure has that structure's name and a dot before its own.
    pub(super) name: String,
    pub(super) value: Value,
}

pub(super) enum Value {
    Numbers(NumericArray),
    Texts(Vec<String>),
}

pub(super) struct NumericArray {
    /// Its sides, without any of length 1 if there are only two.
    pub(super) shape: Vec<usize>,
    /// For each side, the number of stored values from one step along it to the next.
    pub(super) strides: Vec<usize>,
    pub(super) number: NumberType,
    pub(super) bytes: Vec<u8>,
}

impl NumericArray {
    pub(super) fn new(
        shape: &[usize],
        is_first_fastest: bool,
        number: NumberType,
        bytes: Vec<u8>,
    ) -> Result<Self, Error> {
        let size = shape.iter().try_fold(number.size(), |size, &side| size.checked_mul(side));
        if size.is_none_or(|size| size > bytes.len()) {
            return Err(Error::CutOff);
        }
        let mut shape = if size == Some(0) { vec![0] } else { shape.to_vec() };
        if shape.len() == 2 {
            shape.retain(|&side| side != 1);
        }
        let stride = |side: usize| {
            if is_first_fastest { &shape[..side] } else { &shape[side + 1..] }.iter().product()
        };
        Ok(Self { strides: (0..shape.len()).map(stride).collect(), shape, number, bytes })
    }

    pub(super) fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// `count` values, `stride` apart, from the stored one at `first`.
    pub(super) fn line(
        &self,
        first: usize,
        stride: usize,
        count: usize,
    ) -> impl Iterator<Item = f64> {
        (0..count).map(move |step| {
            self.number.value(&self.bytes[(first + step * stride) * self.number.size()..])
        })
    }

    pub(super) fn all(&self) -> impl Iterator<Item = f64> {
        self.line(0, 1, self.count())
    }
}

impl Variable {
    /// The last part of its name, in lower case and with only letters and digits.
    pub(super) fn key(&self) -> String {
        let last = self.name.rsplit('.').next().unwrap_or_default();
        last.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
    }

    pub(super) fn numbers(&self) -> Option<&NumericArray> {
        match &self.value {
            Value::Numbers(numbers) => Some(numbers),
            Value::Texts(_) => None,
        }
    }

    pub(super) fn has_fractions(&self) -> bool {
        self.numbers().is_some_and(|numbers| numbers.all().any(|value| value.fract().abs() > 0.0))
    }

    /// Its length, if it is a list.
    pub(super) fn length(&self) -> Option<usize> {
        match &self.value {
            Value::Numbers(numbers) => (numbers.shape.len() <= 1).then(|| numbers.count()),
            Value::Texts(texts) => Some(texts.len()),
        }
    }

    /// Its values as names. NaN is the empty name.
    pub(super) fn names(&self) -> Box<dyn Iterator<Item = String> + '_> {
        let name = |value: f64| if value.is_nan() { String::new() } else { value.to_string() };
        match &self.value {
            Value::Numbers(numbers) => Box::new(numbers.all().map(name)),
            Value::Texts(texts) => Box::new(texts.iter().cloned()),
        }
    }
}

/// The variables of a file so far, which may not pass the limits.
#[derive(Default)]
pub(super) struct Variables {
    pub(super) all: Vec<Variable>,
    /// The names of the variables whose type is not read.
    pub(super) unread: Vec<String>,
    /// The size of MATLAB's store of objects, such as tables, which is not read.
    pub(super) object_bytes: usize,
    /// Whether arrays of structures are read, as a list for each field.
    pub(super) lists_fields: bool,
    bytes: u64,
}

impl Variables {
    /// Reads all of `input`, counting it against the limit.
    pub(super) fn unpack(&mut self, input: impl std::io::Read) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut input.take(MAX_BYTES + 1 - self.bytes), &mut bytes)?;
        self.bytes += bytes.len() as u64;
        Error::limit("the size of its arrays in bytes", self.bytes, MAX_BYTES)?;
        Ok(bytes)
    }

    pub(super) fn add(&mut self, name: String, value: Option<Value>) -> Result<(), Error> {
        match value {
            // MATLAB keeps the contents of all its objects in one array that has no name.
            Some(Value::Numbers(store)) if name.is_empty() => self.object_bytes += store.count(),
            Some(value) => self.all.push(Variable { name, value }),
            None => self.unread.push(name),
        }
        let count = self.all.len() + self.unread.len();
        Error::limit("the number of variables", count as u64, MAX_VARIABLES)
    }
}
