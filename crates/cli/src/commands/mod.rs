mod evaluate;
mod extract;
mod info;

use crate::common::Common;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Info(info::Info),
    Extract(extract::Extract),
    Evaluate(evaluate::Evaluate),
}

impl Command {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Info(command) => command.run(common),
            Self::Extract(command) => command.run(common),
            Self::Evaluate(command) => command.run(common),
        }
    }
}
