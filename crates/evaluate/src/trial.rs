//! Which corpora are learnt from, and which is tested.

/// One division of the corpora, by their positions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trial {
    /// The corpora to learn from.
    pub training: Vec<usize>,
    /// The corpus to test on. If there is none, the training corpora are split into folds.
    pub test: Option<usize>,
}

impl Trial {
    /// The trials of an evaluation of so many `corpora`, with so many more as `tests`. Without those, and unless it
    /// `has_split` of its own, each of several corpora is left out in turn.
    pub fn all_for(corpora: usize, tests: usize, has_split: bool) -> Vec<Self> {
        if tests > 0 {
            Self::against_each(corpora, tests)
        } else if corpora > 1 && !has_split {
            Self::leaving_each_out(corpora)
        } else {
            vec![Self::in_folds(corpora)]
        }
    }

    /// The first `training` corpora together, split into folds.
    pub fn in_folds(training: usize) -> Self {
        Self { training: (0..training).collect(), test: None }
    }

    /// The first `training` corpora against each of the `tests` that follow them.
    pub fn against_each(training: usize, tests: usize) -> Vec<Self> {
        (training..training + tests)
            .map(|test| Self { test: Some(test), ..Self::in_folds(training) })
            .collect()
    }

    /// Each of `count` corpora against all the others.
    pub fn leaving_each_out(count: usize) -> Vec<Self> {
        let others = |test| (0..count).filter(|&corpus| corpus != test).collect();
        (0..count).map(|test| Self { training: others(test), test: Some(test) }).collect()
    }

    /// The corpora that have rows among those tested.
    pub fn tested(&self) -> Vec<usize> {
        self.test.map_or(self.training.clone(), |test| vec![test])
    }
}
