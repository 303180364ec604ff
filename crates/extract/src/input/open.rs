//! Opening paths, and taking what is already in memory.

use std::path::{Path, PathBuf};

use corpus::{Corpus, Recordings};
use learn_core::Categories;

use super::{Contents, Input};
use crate::{Dataset, Error, Options, ShardProblem, shard};

fn is_table(path: &Path, rate: Option<f64>) -> bool {
    store::is_array_table(path) || corpus::is_table(path, rate)
}

impl Input {
    fn new(contents: Contents, options: &Options) -> Self {
        Self {
            contents,
            options: options.clone(),
            path: None,
            name: "input".into(),
            modalities: Vec::new(),
        }
    }

    /// Opens a recording, a folder, a zip, a manifest or a feature table, with no options.
    pub fn at(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open(path.as_ref(), &Options::default())
    }

    /// Opens a recording, a folder, a zip, a manifest or a feature table, with these `options`.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Error> {
        Self::open_all(&[path.into()], options)
    }

    /// Takes recordings that have been listed.
    pub fn of_corpus(corpus: Corpus, options: &Options) -> Result<Self, Error> {
        options.check()?;
        Ok(Self::new(
            Contents::Recordings(Recordings::new(corpus, &options.reading())?.into()),
            options,
        ))
    }

    /// Takes one table, or all the shards of one, each with what messages call it.
    pub fn of_tables(tables: Vec<(PathBuf, Dataset)>, options: &Options) -> Result<Self, Error> {
        options.check()?;
        let (path, mut whole) = shard::join(tables)?;
        let name = path.display().to_string();
        if let Some(target) = &options.target {
            whole.table = target.label_table(whole.table)?;
        }
        whole.table = corpus::with_names_settled(
            whole.table,
            options.pattern.as_ref(),
            &mut whole.provenance.findings,
        )
        .map_err(|problem| corpus::Error { path, problem })?;
        if let Some(bins) = &options.bins {
            let labels =
                Categories::new(whole.table.or_unknown(whole.table.labels())).binned(bins)?;
            whole.table = whole.table.with_labels(labels)?;
        }
        Ok(Self { name, ..Self::new(Contents::Table(whole.into()), options) })
    }

    /// Takes each table as a corpus of its own, unless they are the shards of one.
    pub fn of_each_table(
        tables: Vec<(PathBuf, Dataset)>,
        options: &Options,
    ) -> Result<Vec<Self>, Error> {
        if tables.iter().any(|(_, table)| table.is_shard()) {
            return Ok(vec![Self::of_tables(tables, options)?]);
        }
        tables.into_iter().map(|table| Self::of_tables(vec![table], options)).collect()
    }

    /// Opens one input, or all the shards of one extraction as a single table. Paths that are
    /// written `NAME=PATH` are the modalities of one input.
    pub fn open_all(paths: &[PathBuf], options: &Options) -> Result<Self, Error> {
        if let Some(named) = corpus::named_paths(paths) {
            return Self::open_modalities(&named, options);
        }
        let input = match paths {
            [path] if !is_table(path, options.rate) => {
                Self::of_corpus(Corpus::open(path, options.pattern.as_ref())?, options)?
            }
            [path] => Self::of_tables(vec![(path.clone(), Dataset::read(path)?)], options)?,
            _ => return Self::of_tables(read_shards(paths)?, options),
        };
        Ok(Self { path: Some(paths[0].clone()), name: paths[0].display().to_string(), ..input })
    }

    /// Opens each path as a corpus of its own, unless they are the shards or the modalities of one.
    pub fn open_each(paths: &[PathBuf], options: &Options) -> Result<Vec<Self>, Error> {
        if corpus::named_paths(paths).is_some() {
            return Ok(vec![Self::open_all(paths, options)?]);
        }
        let mut inputs = Vec::new();
        for path in paths {
            let input = Self::open(path, options)?;
            let is_shard = matches!(&input.contents, Contents::Table(table) if table.is_shard());
            if is_shard && paths.len() > 1 {
                return Ok(vec![Self::open_all(paths, options)?]);
            }
            inputs.push(input);
        }
        Ok(inputs)
    }

    /// Opens each path as an input to classify, unless they are the modalities of one.
    pub fn open_apart(paths: &[PathBuf], options: &Options) -> Result<Vec<Self>, Error> {
        if corpus::named_paths(paths).is_some() {
            return Ok(vec![Self::open_all(paths, options)?]);
        }
        paths.iter().map(|path| Self::open(path, options)).collect()
    }

    /// Opens a feature table for each modality, or else one recording's file for each.
    fn open_modalities(named: &[(String, PathBuf)], options: &Options) -> Result<Self, Error> {
        let mut tables = Vec::new();
        for (name, path) in named {
            if let Contents::Table(table) = Self::open(path, options)?.contents {
                tables.push((name.clone(), *table));
            }
        }
        let input = if tables.len() == named.len() {
            Self::new(Contents::Table(Dataset::of_saved_modalities(tables)?.into()), options)
        } else {
            Self::of_corpus(Corpus::of_modalities(named)?, options)?
        };
        Ok(Self {
            name: learn_core::list(named.iter().map(|(_, path)| path.display())),
            modalities: named.iter().map(|(name, _)| name.clone()).collect(),
            ..input
        })
    }

    /// Whether both have one name, or paths that lead to one place.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let place = |input: &Self| input.path.as_ref()?.canonicalize().ok();
        self.name == other.name || place(self).is_some() && place(self) == place(other)
    }
}

/// A table that is in memory, with its labels and subjects as they are.
impl From<Dataset> for Input {
    fn from(dataset: Dataset) -> Self {
        Self::new(Contents::Table(dataset.into()), &Options::default())
    }
}

fn read_shards(paths: &[PathBuf]) -> Result<Vec<(PathBuf, Dataset)>, Error> {
    let mut tables = Vec::new();
    for path in paths {
        if !is_table(path, None) {
            return Err(ShardProblem::NotATable.at(path));
        }
        tables.push((path.clone(), Dataset::read(path)?));
    }
    Ok(tables)
}
