use std::io;
use std::sync::Arc;

use crate::biosignal::{Contents, Format, distinct};
use crate::{Bytes, ChannelInfo, Error, Header, Input};

/// Samples that a program already has, to be used wherever a file would be.
#[derive(Debug, Clone, PartialEq)]
pub struct Decoded {
    /// Each channel's name, which may be empty, and its samples.
    pub channels: Vec<(String, Vec<f64>)>,
    /// Samples a second.
    pub rate: f64,
}

impl Bytes for Decoded {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn name(&self) -> String {
        String::new()
    }

    fn sibling(&self, _: &str) -> Option<Arc<dyn Bytes>> {
        None
    }

    fn decoded(self: Arc<Self>) -> Option<Arc<Decoded>> {
        Some(self)
    }
}

impl Format for Arc<Decoded> {
    fn header(&self) -> Header {
        let info = |(name, _): &(String, _)| ChannelInfo {
            name: name.clone(),
            rate: self.rate,
            unit: String::new(),
        };
        Header { channels: distinct(self.channels.iter().map(info).collect()), is_audio: false }
    }

    fn read(self: Box<Self>, wanted: &[usize]) -> Result<Contents, Error> {
        Ok(Contents {
            samples: wanted.iter().map(|&index| self.channels[index].1.clone()).collect(),
            ..Default::default()
        })
    }
}
