//! A saved classifier that may be fused.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use super::{Fused, Modality, Opinion, Voter};
use crate::{
    Decision, Decisions, Error, FeatureTable, FittedChain, Predict, Trained, Transform, matrix,
};

type FusedChains<S, C> = Fused<Trained<FittedChain<S, C>>, FittedChain<S, C>>;

/// What a model has fitted, with steps of the type `S` and classifiers of the type `C`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, try_from = "Either<S, C>")]
pub enum Parameters<S, C> {
    /// One chain takes all the columns.
    Chain(FittedChain<S, C>),
    /// Each modality has a chain and a guard of its own.
    Fused {
        /// Those, and what joins them.
        fusion: Box<FusedChains<S, C>>,
    },
}

/// The keys of both forms. Reading through this keeps the cause and the place of any fault.
#[derive(Deserialize)]
struct Either<S, C> {
    steps: Option<Vec<S>>,
    classifier: Option<C>,
    fusion: Option<Box<FusedChains<S, C>>>,
}

impl<S, C> TryFrom<Either<S, C>> for Parameters<S, C> {
    type Error = Error;

    fn try_from(Either { steps, classifier, fusion }: Either<S, C>) -> Result<Self, Error> {
        match (steps, classifier, fusion) {
            (Some(steps), Some(classifier), None) => {
                Ok(Self::Chain(FittedChain { steps, classifier }))
            }
            (None, None, Some(fusion)) => Ok(Self::Fused { fusion }),
            _ => Err(Error::Damaged("parameters")),
        }
    }
}

impl<S: Transform, C: Predict> Trained<Parameters<S, C>> {
    /// Classifies each row. Columns are matched by name, and any others are passed over.
    pub fn decide(&self, table: &FeatureTable) -> Result<Decisions, Error> {
        match &self.parameters {
            Parameters::Chain(chain) => self.decide_by(chain, table),
            Parameters::Fused { fusion } => {
                fusion.decide(&table.select(&self.columns)?, &self.classes)
            }
        }
    }

    /// `table`, with empty columns for each of the model's modalities that it lacks altogether.
    pub fn completed(&self, table: FeatureTable) -> Result<FeatureTable, Error> {
        let Parameters::Fused { fusion } = &self.parameters else { return Ok(table) };
        let is_absent =
            |voter: &&Voter<_>| Modality::find(&voter.modality.name, table.columns()).is_err();
        let absent = Vec::from_iter(fusion.voters.iter().filter(is_absent));
        if absent.len() == fusion.voters.len() {
            return Err(Error::NoModality(crate::list(
                absent.iter().map(|own| &own.modality.name),
            )));
        }
        let positions = absent.iter().flat_map(|voter| &voter.modality.columns);
        let names = Vec::from_iter(positions.filter_map(|&own| self.columns.get(own)).cloned());
        table.with_empty_columns(&names)
    }
}

impl<S: Transform, C: Predict> FusedChains<S, C> {
    /// A modality that is unfamiliar gives flatter probabilities, and so counts for less.
    fn decide(&self, table: &FeatureTable, classes: &[String]) -> Result<Decisions, Error> {
        Error::intact(self.priors.len() == classes.len(), "modalities")?;
        let count = table.ids().len();
        let mut is_unfamiliar = vec![false; count];
        let mut lacking = vec![Vec::new(); count];
        let mut opinions = Vec::new();
        for Voter { modality, model, priors } in &self.voters {
            Error::intact(model.classes == classes && priors.len() == classes.len(), "modalities")?;
            let rows = modality.rows_in(table.values());
            let mut probabilities = Array2::zeros((rows.len(), classes.len()));
            if !rows.is_empty() {
                let decisions = model.decide(&modality.table(table)?)?.rows;
                for ((&row, mut own), decision) in
                    rows.iter().zip(probabilities.rows_mut()).zip(decisions)
                {
                    is_unfamiliar[row] |= decision.unfamiliar;
                    own.assign(&ndarray::aview1(&decision.probabilities));
                }
            }
            for row in (0..count).filter(|row| rows.binary_search(row).is_err()) {
                lacking[row].push(modality.name.clone());
            }
            opinions.push(Opinion { rows, probabilities });
        }
        let probabilities = self.join(table.values(), &opinions, |row| is_unfamiliar[row])?;
        let mut rows = Vec::new();
        for (row, (key, lacking)) in table.keys().zip(lacking).enumerate() {
            let own = probabilities.index_axis(Axis(0), row).to_vec();
            rows.push(Decision {
                id: table.ids()[row].clone(),
                key,
                time: None,
                class: matrix::argmax(own.iter().copied()),
                probabilities: own,
                unfamiliar: is_unfamiliar[row],
                lacking,
            });
        }
        Ok(Decisions { classes: classes.to_vec(), rows })
    }
}
